//! How much of a map may be kept. A map that is too large for a limit, or for the memory, is refused and not a crash.

pub(super) struct Limit {
    millions: usize,
    things: &'static str,
}

/// 640 MB of them: several times a large city.
pub(super) const NODES: Limit = Limit { millions: 40, things: "nodes" };
pub(super) const WAYS: Limit = Limit { millions: 10, things: "ways" };
/// Far more than make the longest network that can be built.
pub(super) const ROADS: Limit = Limit { millions: 2, things: "roads" };
pub(super) const WAY_NODES: Limit = Limit { millions: 80, things: "nodes of ways" };
pub(super) const RELATIONS: Limit = Limit { millions: 5, things: "polygons or turn restrictions" };
pub(super) const MEMBERS: Limit = Limit { millions: 20, things: "members of relations" };

impl Limit {
    fn most(&self) -> usize {
        self.millions * 1_000_000
    }

    pub(super) fn check(&self, count: usize) -> Result<(), String> {
        match count > self.most() {
            true => Err(format!("the map is over the limit of {} million {}; crop it", self.millions, self.things)),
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
        const MOST_HALVINGS: u32 = 16;
        self.check(list.len() + 1)?;
        let mut steps = (0..=MOST_HALVINGS).rev().map(|halvings| self.most() >> halvings);
        let capacity = steps.find(|&step| step > list.len()).unwrap_or(self.most());
        list.try_reserve_exact(capacity - list.len())
            .map_err(|_| format!("there is no memory for more than {} {}; crop the map", list.len(), self.things))
    }
}
