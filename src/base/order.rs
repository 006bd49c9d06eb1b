//! A stable sort that keeps the wasm small. It sorts indices with one copy of the standard sort,
//! and then moves the items.
//!
//! Calling the standard sort directly compiles a copy for each element type and key. That adds 19
//! KB, or 1.2%, to the gzipped page.

use std::cmp::Ordering;

pub trait OrderBy<T> {
    /// Sorts by a key that is computed once for each item. Equal items keep their order.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> OrderBy<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = ascending(keys.len(), &|left, right| keys.get(left).cmp(&keys.get(right)));
        permute(sources, &mut |left, right| self.swap(left, right));
    }
}

/// The indices `0..count`, sorted by `compare`.
pub(crate) fn ascending(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|left, right| compare(*left, *right));
    positions
}

/// Moves the item at `sources[i]` to position `i`, by following each cycle of the permutation.
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while let Some(slot) = sources.get_mut(place) {
            let source = std::mem::replace(slot, place);
            if source == start || source == place {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::OrderBy;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|at| (random.u8(..20), at)).collect();
            let mut standard = ours.clone();
            ours.order_by(|(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
