% The Latin squares of 5 by 5.
include "alldifferent.mzn";
int: n = 5;
array[1..n, 1..n] of var 1..n: cell;
constraint forall(i in 1..n)(alldifferent(cell[i, ..]) /\ alldifferent(cell[.., i]));
solve :: int_search(array1d(cell), first_fail, indomain_min) satisfy;
