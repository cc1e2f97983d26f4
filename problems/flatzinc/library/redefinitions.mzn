include "nosets.mzn";

% In MiniZinc 2.10, that file's `set_le_reif` leaves the bool free where the first set is known to be empty.
% It cannot be replaced, so the operators that lead to it take that case themselves.
function var bool: '<='(var set of int: s, var set of int: t) = if ub(s) = {} then true else set_le(s, t) endif;
function var bool: '>='(var set of int: s, var set of int: t) = if ub(t) = {} then true else set_le(t, s) endif;
function var bool: '<='(set of int: s, var set of int: t) = if s = {} then true else set_le(s, t) endif;
function var bool: '>='(var set of int: s, set of int: t) = if t = {} then true else set_le(t, s) endif;
