//! How much of a map may be kept. A map that is too large for a limit, or for the memory, is refused and not a crash.

pub(super) struct CountLimit {
    millions: usize,
    plural_noun: &'static str,
}

/// 640 MB of them: several times a large city.
pub(super) const NODE_LIMIT: CountLimit = CountLimit { millions: 40, plural_noun: "nodes" };
pub(super) const WAY_LIMIT: CountLimit = CountLimit { millions: 10, plural_noun: "ways" };
/// Far more than make the longest network that can be built.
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

    pub(super) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<(), String> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    /// Doubles toward the limit exactly, where a `Vec` left to itself could take nearly twice that.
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
