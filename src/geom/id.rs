//! Typed indices, and a vector that can only be indexed by its own type of index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

pub(crate) trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a four-byte index whose `Option` is four bytes too.
macro_rules! typed_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(std::num::NonZeroU32);

        impl $crate::geom::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(out, "{}({})", stringify!($name), self.0.get() - 1)
            }
        }
    };
}
pub(crate) use typed_id;

/// A range of consecutive ids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IdRange<I> {
    start: u32,
    end: u32,
    id: PhantomData<I>,
}

impl<I> Default for IdRange<I> {
    fn default() -> Self {
        Self { start: 0, end: 0, id: PhantomData }
    }
}

impl<I: Id> IdRange<I> {
    pub(crate) fn new(indices: std::ops::Range<usize>) -> Self {
        Self { start: indices.start as u32, end: indices.end as u32, id: PhantomData }
    }

    #[inline]
    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        (self.start as usize..self.end as usize).map(I::from_index)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub(crate) fn get(self, offset: usize) -> Option<I> {
        (offset < self.len()).then(|| I::from_index(self.start as usize + offset))
    }

    pub(crate) fn contains(self, id: I) -> bool {
        self.indices().contains(&id.index())
    }

    pub(crate) fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The position of `id` within the range, counted from the range's start.
    #[inline]
    pub(crate) fn offset_of(self, id: I) -> usize {
        id.index() - self.start as usize
    }
}

/// A vector of `T` that is indexed by ids of type `I`.
#[derive(Clone, Debug)]
pub(crate) struct IdVec<I, T> {
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> IdVec<I, T> {
    pub(crate) fn push(&mut self, item: T) -> I {
        self.items.push(item);
        I::from_index(self.items.len() - 1)
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.items.reserve(additional);
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, T> {
        (0..self.items.len()).map(I::from_index)
    }

    pub(crate) fn enumerated(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.items)
    }

    /// Makes a vector with the same ids, whose values are computed from this vector's values.
    pub(crate) fn map<U>(&self, make: impl FnMut(&T) -> U) -> IdVec<I, U> {
        self.items.iter().map(make).collect()
    }
}

impl<I: Id> IdVec<I, Option<I>> {
    /// For a table from old ids to new ids: the `(old, new)` pairs of the ids that have a new id.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (I, I)> {
        self.enumerated().filter_map(|(old, &new)| Some((old, new?)))
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<S: IntoIterator<Item = T>>(items: S) -> Self {
        Self { items: items.into_iter().collect(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
