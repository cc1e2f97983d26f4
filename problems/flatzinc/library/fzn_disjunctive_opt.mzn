predicate engine_optional_disjunctive(array[int] of var int: s, array[int] of var int: d, array[int] of var bool: present);

predicate fzn_disjunctive_opt(array[int] of var opt int: s, array[int] of var int: d) =
  engine_optional_disjunctive([deopt(it) | it in s], d, [occurs(it) | it in s]);
