include "nosets.mzn";

% In MiniZinc 2.10, that file's `set_le_reif` and `set_lt_reif` leave the bool free where an empty set decides it.
% They cannot be replaced, so the operators that lead to them take that case themselves.
function var bool: '<='(var set of int: s, var set of int: t) = if ub(s) = {} then true else set_le(s, t) endif;
function var bool: '>='(var set of int: s, var set of int: t) = if ub(t) = {} then true else set_le(t, s) endif;
function var bool: '<='(set of int: s, var set of int: t) = if s = {} then true else set_le(s, t) endif;
function var bool: '>='(var set of int: s, set of int: t) = if t = {} then true else set_le(t, s) endif;
function var bool: '<'(var set of int: s, var set of int: t) = if ub(t) = {} then false else set_lt(s, t) endif;
function var bool: '>'(var set of int: s, var set of int: t) = if ub(s) = {} then false else set_lt(t, s) endif;
function var bool: '<'(var set of int: s, set of int: t) = if t = {} then false else set_lt(s, t) endif;
function var bool: '>'(set of int: s, var set of int: t) = if s = {} then false else set_lt(t, s) endif;
