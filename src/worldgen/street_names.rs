//! Names for generated streets.

use crate::roads::RoadClass;

/// The number of stems is prime, so any step through them visits each one before it repeats.
const STEMS: [&str; 53] = [
    "Abbey", "Alder", "Ash", "Barley", "Beacon", "Beech", "Bell", "Birch", "Bridge", "Brook", "Canal", "Castle",
    "Cedar", "Chapel", "Cherry", "Church", "College", "Corn", "Crown", "Elm", "Ferry", "Field", "Forge", "Fountain",
    "Garden", "Glebe", "Granary", "Harbour", "Hazel", "Heath", "Holly", "Kiln", "Laurel", "Linden", "Maple", "Market",
    "Meadow", "Mill", "Oak", "Orchard", "Park", "Priory", "Quarry", "Rowan", "School", "Silver", "Spring", "Station",
    "Tower", "Union", "Vine", "Well", "Willow",
];

/// The name of a place's street with some number. A place repeats none among its first two hundred streets of a class.
pub(super) fn street_name(place_seed: u64, number: usize, class: RoadClass) -> String {
    let kinds = match class {
        RoadClass::Residential => ["Lane", "Street", "Row", "Way"],
        RoadClass::Tertiary => ["Street", "Road", "Drive", "Gate"],
        _ => ["Avenue", "Road", "Boulevard", "Parade"],
    };
    let (first, step) = (place_seed as usize % STEMS.len(), 1 + (place_seed >> 8) as usize % (STEMS.len() - 1));
    format!("{} {}", STEMS[(first + number * step) % STEMS.len()], kinds[number % kinds.len()])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_place_gives_each_street_its_own_name() {
        for seed in [0, 420, u64::MAX] {
            let names = (0..200).map(|number| super::street_name(seed, number, super::RoadClass::Residential));
            assert_eq!(names.collect::<std::collections::BTreeSet<_>>().len(), 200);
        }
    }
}
