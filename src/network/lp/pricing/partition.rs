//! Finds blocks of variables that most rows stay within, such as the lines of a roster.
//!
//! Models declare such variables as an array, so a block is a stretch of the decisions or, if the array lies the other
//! way, every nth of them. A row that has a good part of the variables between its first and its last is in a block.

use num_integer::Integer;

/// A row is dense if it has one in so many of the places that it spans.
const SPARSEST: usize = 4;
const FEWEST_BLOCKS: usize = 3;
/// A helper variable finds its place through at most so many others.
const ROUNDS: usize = 3;

/// The first and the last of the decisions that a variable depends on.
type Span = (usize, usize);

pub(super) struct Partition {
    /// The variables of each, in the order in which its diagram takes them.
    pub blocks: Vec<Vec<usize>>,
    /// For each row, its block unless it links several, or has a variable that is in none.
    pub homes: Vec<Option<usize>>,
}

impl Partition {
    /// Of variables that may be in a block, `ranks` has each decision's place among all. A row's scope is `None` if it has
    /// any other variable. The result is `None` unless the blocks hold most of the rows and of the decisions.
    pub fn find(ranks: &[Option<usize>], scopes: &[Option<Vec<usize>>]) -> Option<Self> {
        let total = ranks.iter().flatten().max()? + 1;
        let stride = |scope: &Vec<usize>| {
            let mut places = scope.iter().filter_map(|&var| ranks[var]);
            places.next().map(|first| places.fold(0, |all, it| all.gcd(&it.abs_diff(first))))
        };
        let mut strides = Vec::from_iter(scopes.iter().flatten().filter_map(stride).filter(|&it| it > 1));
        strides.sort_unstable();
        let usual = strides.chunk_by(|a, b| a == b).max_by_key(|it| it.len()).map(|it| it[0]);
        let inner = |it: &Self| {
            scopes
                .iter()
                .zip(&it.homes)
                .filter(|(scope, home)| home.is_some() && scope.iter().flatten().count() > 1)
                .count()
        };
        let across = |stride: usize| {
            let place = |rank: usize| rank % stride * total.div_ceil(stride) + rank / stride;
            Self::of_stretches(
                Vec::from_iter(ranks.iter().map(|it| it.map(|it| (place(it), place(it))))),
                scopes,
                total,
            )
        };
        let best = usual.into_iter().chain([1]).map(across).max_by_key(inner)?;
        let links = scopes
            .iter()
            .zip(&best.homes)
            .filter(|(scope, home)| home.is_none() && scope.as_ref().is_none_or(|it| !it.is_empty()));
        let held = best.blocks.iter().flatten().filter(|&&var| ranks[var].is_some()).count();
        let is_worthwhile = best.blocks.len() >= FEWEST_BLOCKS
            && inner(&best) >= links.count()
            && 5 * held >= 4 * ranks.iter().flatten().count();
        is_worthwhile.then_some(best)
    }

    fn of_stretches(mut spans: Vec<Option<Span>>, scopes: &[Option<Vec<usize>>], total: usize) -> Self {
        let (hull, longest) =
            (|a: Span, b: Span| (a.0.min(b.0), a.1.max(b.1)), total.div_ceil(FEWEST_BLOCKS));
        for _ in 0..ROUNDS {
            let mut found = vec![None; spans.len()];
            for scope in scopes.iter().flatten() {
                let mut lost = scope.iter().filter(|&&var| spans[var].is_none());
                if let (Some(&var), None) = (lost.next(), lost.next()) {
                    found[var] = scope.iter().filter_map(|&it| spans[it]).chain(found[var]).reduce(hull);
                }
            }
            spans.iter_mut().zip(found).for_each(|(span, found)| *span = span.or(found));
        }
        let dense = |scope: &Vec<usize>| {
            let (first, last) =
                scope.iter().try_fold((usize::MAX, 0), |all, &it| Some(hull(all, spans[it]?)))?;
            (scope.len() > 1 && last - first < longest.min(SPARSEST * scope.len())).then_some((first, last))
        };
        let mut stretches = Vec::from_iter(scopes.iter().flatten().filter_map(dense));
        stretches.sort_unstable();
        stretches.dedup_by(|next, kept| (next.0 <= kept.1).then(|| *kept = hull(*kept, *next)).is_some());

        let block_of = |var: usize| {
            let (first, last) = spans[var]?;
            stretches.partition_point(|it| it.0 <= first).checked_sub(1).filter(|&at| last <= stretches[at].1)
        };
        let mut blocks = vec![Vec::new(); stretches.len()];
        (0..spans.len()).for_each(|var| block_of(var).into_iter().for_each(|at| blocks[at].push(var)));
        blocks.iter_mut().for_each(|vars| vars.sort_by_key(|&var| spans[var].map(|it| (it.1, !it.0))));
        let home = |scope: &Option<Vec<usize>>| {
            let scope = scope.as_ref()?;
            block_of(*scope.first()?).filter(|&at| scope.iter().all(|&var| block_of(var) == Some(at)))
        };
        Self { blocks, homes: scopes.iter().map(home).collect() }
    }
}
