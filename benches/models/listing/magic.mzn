% The magic squares of 4 by 4.
include "alldifferent.mzn";
int: n = 4;
int: total = n * (n * n + 1) div 2;
array[1..n, 1..n] of var 1..n * n: cell;
constraint alldifferent(array1d(cell));
constraint forall(i in 1..n)(sum(cell[i, ..]) = total /\ sum(cell[.., i]) = total);
constraint sum(i in 1..n)(cell[i, i]) = total /\ sum(i in 1..n)(cell[i, n + 1 - i]) = total;
solve :: int_search(array1d(cell), first_fail, indomain_split) satisfy;
