//! Names for places: a made-up stem, and an ending that suits where it lies.

use fastrand::Rng;

use crate::scenery::Dice;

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
pub(super) enum Setting {
    Shore,
    River,
    Hills,
    Plain,
}

pub(super) fn name(setting: Setting, dice: &mut Rng) -> String {
    let endings = match setting {
        Setting::Shore => ["haven", "mouth", "sea", "port", "ness", "wick", "strand", "mere"],
        Setting::River => ["ford", "bridge", "brook", "beck", "well", "mill", "wade", "burn"],
        Setting::Hills => ["dale", "fell", "combe", "tor", "gill", "ridge", "scar", "hope"],
        Setting::Plain => ["ton", "ham", "by", "field", "stead", "ley", "thorpe", "bury"],
    };
    [dice.pick(ONSETS), dice.pick(NUCLEI), dice.pick(LINKS), dice.pick(endings)].concat()
}
