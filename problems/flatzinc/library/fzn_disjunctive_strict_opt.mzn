include "fzn_disjunctive_opt.mzn";

% Only a task that may last no time needs more than the plain form says.
predicate fzn_disjunctive_strict_opt(array[int] of var opt int: s, array[int] of var int: d) =
  fzn_disjunctive_opt(s, d) /\
  forall(i, j in index_set(d) where i != j /\ lb(d[i]) <= 0)(
    absent(s[i]) \/ absent(s[j]) \/ deopt(s[i]) + d[i] <= deopt(s[j]) \/ deopt(s[j]) + d[j] <= deopt(s[i])
  );
