% Costas arrays: a permutation in which no two pairs of entries are the same distance and height apart.
include "alldifferent.mzn";
int: n = 10;
array[1..n] of var 1..n: height;
constraint alldifferent(height);
constraint forall(d in 1..n - 2)(alldifferent([height[i + d] - height[i] | i in 1..n - d]));
solve :: int_search(height, first_fail, indomain_min) satisfy;
