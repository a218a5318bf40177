//! A list of places, sorted so that those within a box are found without a look at them all.

use glam::DVec2;

/// From west to east, each with its index in the list.
pub(super) struct Places(Vec<(DVec2, usize)>);

impl Places {
    pub(super) fn new(places: impl Iterator<Item = DVec2>) -> Self {
        let mut places: Vec<(DVec2, usize)> = places.zip(0..).collect();
        places.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        Self(places)
    }

    pub(super) fn within(&self, [min, max]: [DVec2; 2]) -> impl Iterator<Item = (DVec2, usize)> {
        let eastward = self.0[self.0.partition_point(|(place, _)| place.x < min.x)..].iter().copied();
        let abreast = eastward.take_while(move |(place, _)| place.x <= max.x);
        abreast.filter(move |(place, _)| (min.y..=max.y).contains(&place.y))
    }
}
