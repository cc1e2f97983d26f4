//! The predicates that a file may call.

use engine::network::Relation::{self, AtLeast, AtMost, Equal, Greater, Less, Unequal};

use self::Kind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Compare(Relation),
    Linear(Relation),
    Within,
    Clause,
    All,
    Any,
    Odd,
    Plus,
    Times,
    Quotient,
    Remainder,
    Power,
    Absolute,
    /// The result is the argument at `result`, and the others are the operands.
    Extremum {
        is_least: bool,
        result: usize,
    },
    Element,
    Distinct,
    Table,
    Regular,
    Circuit {
        may_skip: bool,
    },
    Inverse,
    Cumulative,
    /// Each task also has a bool for whether it is present.
    OptionalCumulative,
    OptionalDisjunctive,
    Pack,
    Disjunctive {
        is_strict: bool,
    },
    Boxes {
        is_strict: bool,
    },
    Cardinality,
    Lex {
        is_strict: bool,
    },
}

/// How the last argument, a bool, relates to the predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// There is no such argument.
    Plain,
    Reified,
    HalfReified,
}

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// A letter for each argument: `i` an integer, `b` a bool, `c` a constant integer and `s` a constant
    /// set. A capital is an array of them.
    pub signature: &'static str,
    pub kind: Kind,
}

const fn builtin(name: &'static str, signature: &'static str, kind: Kind) -> Builtin {
    Builtin { name, signature, kind }
}

/// These are reified by one more argument, without a suffix.
pub const CONNECTIVES: [&str; 5] = ["array_bool_and", "array_bool_or", "bool_and", "bool_or", "bool_xor"];

/// Each also has a `_reif` and an `_imp` form.
pub static BUILTINS: [Builtin; 67] = [
    builtin("int_eq", "ii", Compare(Equal)),
    builtin("int_ne", "ii", Compare(Unequal)),
    builtin("int_le", "ii", Compare(AtMost)),
    builtin("int_lt", "ii", Compare(Less)),
    builtin("int_ge", "ii", Compare(AtLeast)),
    builtin("int_gt", "ii", Compare(Greater)),
    builtin("int_lin_eq", "CIc", Linear(Equal)),
    builtin("int_lin_ne", "CIc", Linear(Unequal)),
    builtin("int_lin_le", "CIc", Linear(AtMost)),
    builtin("int_lin_lt", "CIc", Linear(Less)),
    builtin("int_lin_ge", "CIc", Linear(AtLeast)),
    builtin("int_lin_gt", "CIc", Linear(Greater)),
    builtin("int_plus", "iii", Plus),
    builtin("int_times", "iii", Times),
    builtin("int_div", "iii", Quotient),
    builtin("int_mod", "iii", Remainder),
    builtin("int_pow", "iii", Power),
    builtin("int_pow_fixed", "ici", Power),
    builtin("int_abs", "ii", Absolute),
    builtin("int_min", "iii", Extremum { is_least: true, result: 2 }),
    builtin("int_max", "iii", Extremum { is_least: false, result: 2 }),
    builtin("array_int_minimum", "iI", Extremum { is_least: true, result: 0 }),
    builtin("array_int_maximum", "iI", Extremum { is_least: false, result: 0 }),
    builtin("array_int_element", "iCi", Element),
    builtin("array_var_int_element", "iIi", Element),
    builtin("array_bool_element", "iBb", Element),
    builtin("array_var_bool_element", "iBb", Element),
    builtin("set_in", "is", Within),
    builtin("bool2int", "bi", Compare(Equal)),
    builtin("bool_eq", "bb", Compare(Equal)),
    builtin("bool_ne", "bb", Compare(Unequal)),
    builtin("bool_not", "bb", Compare(Unequal)),
    builtin("bool_xor", "bb", Compare(Unequal)),
    builtin("bool_le", "bb", Compare(AtMost)),
    builtin("bool_lt", "bb", Compare(Less)),
    builtin("bool_ge", "bb", Compare(AtLeast)),
    builtin("bool_gt", "bb", Compare(Greater)),
    builtin("bool_and", "bb", All),
    builtin("bool_or", "bb", Any),
    builtin("bool_clause", "BB", Clause),
    builtin("bool_lin_eq", "CBi", Linear(Equal)),
    builtin("bool_lin_ne", "CBi", Linear(Unequal)),
    builtin("bool_lin_le", "CBi", Linear(AtMost)),
    builtin("bool_lin_lt", "CBi", Linear(Less)),
    builtin("array_bool_and", "B", All),
    builtin("array_bool_or", "B", Any),
    builtin("array_bool_xor", "B", Odd),
    builtin("fzn_all_different_int", "I", Distinct),
    builtin("fzn_cumulative", "IIIi", Cumulative),
    builtin("fzn_disjunctive", "II", Disjunctive { is_strict: false }),
    builtin("fzn_disjunctive_strict", "II", Disjunctive { is_strict: true }),
    builtin("fzn_diffn", "IIII", Boxes { is_strict: true }),
    builtin("fzn_diffn_nonstrict", "IIII", Boxes { is_strict: false }),
    builtin("fzn_global_cardinality", "ICI", Cardinality),
    builtin("fzn_lex_less_int", "II", Lex { is_strict: true }),
    builtin("fzn_lex_lesseq_int", "II", Lex { is_strict: false }),
    builtin("fzn_lex_less_bool", "BB", Lex { is_strict: true }),
    builtin("fzn_lex_lesseq_bool", "BB", Lex { is_strict: false }),
    builtin("engine_table", "IC", Table),
    builtin("engine_regular", "IccCcs", Regular),
    builtin("engine_circuit", "Ic", Circuit { may_skip: false }),
    builtin("engine_subcircuit", "Ic", Circuit { may_skip: true }),
    builtin("engine_inverse", "IIcc", Inverse),
    builtin("engine_pack", "IICc", Pack),
    builtin("engine_optional_disjunctive", "IIB", OptionalDisjunctive),
    builtin("engine_optional_cumulative", "IIIBi", OptionalCumulative),
    builtin("all_different_int", "I", Distinct),
];

impl Form {
    pub fn suffix(self) -> &'static str {
        ["", "_reif", "_imp"][self as usize]
    }
}

impl Kind {
    /// The arguments that must be arrays of one length.
    pub fn parallel_arrays(self) -> std::ops::Range<usize> {
        match self {
            Linear(_) | Disjunctive { .. } => 0..2,
            Cumulative | OptionalDisjunctive => 0..3,
            Boxes { .. } | OptionalCumulative => 0..4,
            Cardinality | Pack => 1..3,
            _ => 0..0,
        }
    }
}
