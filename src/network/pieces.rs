//! Splits the open variables into pieces that no constraint ties to each other.

use super::store::Store;

pub(super) struct Piece {
    /// In increasing order.
    pub variables: Vec<usize>,
    pub ties: Ties,
    /// The constraints that tie it, some perhaps more than once.
    constraints: Vec<usize>,
}

impl Piece {
    /// Two pieces with the same fingerprint are the same problem. It is exact, not a hash.
    pub fn fingerprint(&self, store: &Store) -> Vec<u64> {
        let mut constraints = self.constraints.clone();
        constraints.sort_unstable();
        let mut words = vec![self.variables[0] as u64];
        for number in constraints {
            words.push(number as u64);
            store.snapshot(number, &mut words);
        }
        words
    }
}

/// The constraints that hold a piece together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ties {
    /// It is one variable, free to take any value left.
    None,
    /// Only this constraint, in which the piece's variables occur once each and no others are open.
    One(usize),
    Tangled,
}

/// Marks what a split has visited. A mark counts only in the round in which it was made.
#[derive(Default)]
pub(super) struct Splitter {
    round: u64,
    variables: Vec<u64>,
    /// For each constraint: the round, its cuts, and the parts visited, each by its first position.
    constraints: Vec<(u64, u64, u64)>,
}

impl Splitter {
    /// The pieces into which the open ones among these variables fall, at a fixpoint.
    pub fn split(&mut self, store: &Store, variables: &[usize]) -> Vec<Piece> {
        self.round += 1;
        self.variables.resize(store.domains.len(), 0);
        self.constraints.resize(store.kept.len(), (0, 0, 0));
        let mut pieces = Vec::new();
        for &variable in variables {
            if store.is_open(variable) && self.is_new(variable) {
                pieces.push(self.grow(store, variable));
            }
        }
        pieces
    }

    fn is_new(&mut self, variable: usize) -> bool {
        std::mem::replace(&mut self.variables[variable], self.round) != self.round
    }

    fn grow(&mut self, store: &Store, seed: usize) -> Piece {
        let (mut piece, mut done) =
            (Piece { variables: vec![seed], ties: Ties::None, constraints: Vec::new() }, 0);
        while let Some(&variable) = piece.variables.get(done) {
            done += 1;
            for place in &store.network.uses[variable] {
                let number = place.constraint as usize;
                let Some(part) = self.visit(store, number, place.position) else { continue };
                let open = part.iter().copied().filter(|&other| store.is_open(other));
                // With one open place, every value that propagation has left satisfies the constraint.
                if open.clone().nth(1).is_none() {
                    continue;
                }
                piece.variables.extend(open.clone().filter(|&other| self.is_new(other)));
                let constraint = &store.network.constraints[number];
                let alone = piece.ties == Ties::None
                    && !constraint.repeats
                    && constraint.scope.iter().filter(|&&other| store.is_open(other)).count() == open.count();
                piece.ties = if alone { Ties::One(number) } else { Ties::Tangled };
                piece.constraints.push(number);
            }
        }
        piece.variables.sort_unstable();
        piece
    }

    /// The part of a constraint's scope around a position, unless it has been visited.
    fn visit<'a>(&mut self, store: &Store<'a>, number: usize, position: u32) -> Option<&'a [usize]> {
        let (round, cuts, visited) = &mut self.constraints[number];
        if *round != self.round {
            (*round, *cuts, *visited) = (self.round, store.cuts(number), 0);
        }
        let scope = &store.network.constraints[number].scope;
        let (start, end) = match *cuts {
            0 => (0, scope.len()),
            cuts => {
                let start = 64 - (cuts & ((1 << position) - 1)).leading_zeros();
                (start as usize, scope.len().min((position + (cuts >> position).trailing_zeros()) as usize))
            }
        };
        let fresh = *visited >> start & 1 == 0;
        *visited |= 1 << start;
        fresh.then(|| &scope[start..end])
    }
}
