% Langford's pairs: between the two copies of k there are k places.
include "alldifferent.mzn";
int: n = 11;
array[1..n, 1..2] of var 1..2 * n: place;
constraint alldifferent(array1d(place)) :: domain;
constraint forall(k in 1..n)((place[k, 2] = place[k, 1] + k + 1) :: domain);
solve :: int_search(array1d(place), first_fail, indomain_min) satisfy;
