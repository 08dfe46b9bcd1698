//! Sorting whose code exists once.
//!
//! The standard sorts take several kilobytes for each type and key, which adds up to a thirtieth of the compiler.

use std::cmp::Ordering;

/// Stable sorts for slices.
pub trait Order<T> {
    /// Sorts the items by `compare`.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts the items by `key`.
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts the items.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (at, from) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(at, from);
        }
    }
}

/// For each position in turn, the one to swap it with.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut wanted: Vec<_> = (0..count).collect();
    wanted.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    // A swap displaces an item, so the position that wants it must learn where it went.
    let mut wanted_at = vec![0; count];
    wanted.iter().enumerate().for_each(|(at, &from)| wanted_at[from] = at);
    for at in 0..count {
        let (from, displaced) = (wanted[at], wanted_at[at]);
        (wanted[displaced], wanted_at[from]) = (from, displaced);
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for number in 0..5usize.pow(6) {
            let mut items: Vec<_> = (0..6).map(|digit| (number / 5usize.pow(digit) % 5, digit)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.order_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
