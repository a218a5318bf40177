//! The limits on the number of a map's elements. A map that exceeds a limit or the free memory gets an error, not a
//! crash.

/// The greatest number of one kind of element, and the name of that kind in an error.
pub(super) struct CountLimit {
    millions: usize,
    plural_noun: &'static str,
}

/// The limit on nodes, which take 640 MB at this count. A large city has several times fewer.
pub(super) const NODE_LIMIT: CountLimit = CountLimit { millions: 40, plural_noun: "nodes" };
pub(super) const WAY_LIMIT: CountLimit = CountLimit { millions: 10, plural_noun: "ways" };
/// The limit on drivable ways, which is far more than the longest buildable network needs.
pub(super) const ROAD_LIMIT: CountLimit = CountLimit { millions: 2, plural_noun: "roads" };
pub(super) const WAY_NODE_LIMIT: CountLimit = CountLimit { millions: 80, plural_noun: "nodes of ways" };
pub(super) const RELATION_LIMIT: CountLimit = CountLimit { millions: 5, plural_noun: "polygons or turn restrictions" };
pub(super) const MEMBER_LIMIT: CountLimit = CountLimit { millions: 20, plural_noun: "members of relations" };

impl CountLimit {
    fn max_count(&self) -> usize {
        self.millions * 1_000_000
    }

    pub(super) fn check(&self, count: usize) -> Result<(), String> {
        match count > self.max_count() {
            true => {
                Err(format!("the map is over the limit of {} million {}; crop it", self.millions, self.plural_noun))
            }
            false => Ok(()),
        }
    }

    /// Appends an item to a list, unless the list has reached the limit or there is no memory for it.
    pub(super) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<(), String> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    /// Doubles a list's capacity in steps that end exactly at the limit. A `Vec`'s own growth could allocate nearly
    /// twice the limit.
    #[cold]
    fn grow<T>(&self, list: &mut Vec<T>) -> Result<(), String> {
        const MAX_HALVINGS: u32 = 16;
        self.check(list.len() + 1)?;
        let mut steps = (0..=MAX_HALVINGS).rev().map(|halvings| self.max_count() >> halvings);
        let capacity = steps.find(|&step| step > list.len()).unwrap_or(self.max_count());
        list.try_reserve_exact(capacity - list.len())
            .map_err(|_| format!("there is no memory for more than {} {}; crop the map", list.len(), self.plural_noun))
    }
}
