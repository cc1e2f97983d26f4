% Twelve queens, none of which attacks another.
include "alldifferent.mzn";
int: n = 12;
array[1..n] of var 1..n: row;
constraint alldifferent(row);
constraint alldifferent([row[i] + i | i in 1..n]);
constraint alldifferent([row[i] - i | i in 1..n]);
solve :: int_search(row, first_fail, indomain_min) satisfy;
