//! Names for places: a made-up stem, and an ending that suits the place's surroundings.

use fastrand::Rng;

use crate::scenery::RngExt;

const ONSETS: [&str; 30] = [
    "B", "Br", "C", "Cl", "Cr", "D", "Dr", "F", "G", "Gl", "H", "K", "L", "M", "N", "P", "R", "S", "Sk", "St", "T",
    "Th", "Tr", "V", "W", "Wr", "Y", "Ch", "Sh", "Fl",
];
const NUCLEI: [&str; 26] = [
    "al", "an", "ar", "ast", "av", "ed", "el", "en", "er", "ess", "il", "in", "ir", "ol", "on", "or", "os", "ow", "ul",
    "ur", "ear", "air", "eld", "orn", "ald", "yr",
];
const LINKS: [&str; 8] = ["", "", "", "", "en", "ing", "er", "a"];

#[derive(Clone, Copy)]
pub(super) enum Surroundings {
    Shore,
    River,
    Hills,
    Plain,
}

pub(super) fn place_name(surroundings: Surroundings, rng: &mut Rng) -> String {
    let endings = match surroundings {
        Surroundings::Shore => ["haven", "mouth", "sea", "port", "ness", "wick", "strand", "mere"],
        Surroundings::River => ["ford", "bridge", "brook", "beck", "well", "mill", "wade", "burn"],
        Surroundings::Hills => ["dale", "fell", "combe", "tor", "gill", "ridge", "scar", "hope"],
        Surroundings::Plain => ["ton", "ham", "by", "field", "stead", "ley", "thorpe", "bury"],
    };
    [rng.pick(ONSETS), rng.pick(NUCLEI), rng.pick(LINKS), rng.pick(endings)].concat()
}
