//! Capital letters and digits as strokes of triangles, for signs. They are sharp at any distance and need no texture.

use glam::{Vec2, vec2};

use super::mesh::{Mesh, Quad, Surface};

/// A glyph's points lie on a grid this wide and this high, and the next glyph starts this far along.
const GLYPH_SIZE: Vec2 = vec2(4.0, 6.0);
const ADVANCE: f32 = 6.0;
const HALF_STROKE: f32 = 0.5;
/// A long text is narrowed to this share of its width before it is made smaller.
const MIN_CONDENSING: f32 = 0.62;

/// The polylines of a character. Each point is two digits, for its column and for its row from the bottom.
fn strokes(character: char) -> &'static str {
    match character {
        'A' => "002640 1232",
        'B' => "00063645443303 3342413000",
        'C' => "4536160501103041",
        'D' => "00063645413000",
        'E' => "46060040 0333",
        'F' => "460600 0333",
        'G' => "45361605011030414323",
        'H' => "0006 4046 0343",
        'I' => "2026 1030 1636",
        'J' => "4641301001",
        'K' => "0006 4602 1340",
        'L' => "060040",
        'M' => "0006224640",
        'N' => "00064046",
        'O' | '0' => "100105163645413010",
        'P' => "00063645443303",
        'Q' => "100105163645413010 2240",
        'R' => "00063645443303 2340",
        'S' => "453616050413334241301001",
        'T' => "0646 2620",
        'U' => "060110304146",
        'V' => "062046",
        'W' => "0610243046",
        'X' => "0046 0640",
        'Y' => "062346 2320",
        'Z' => "06460040",
        '1' => "152620",
        '2' => "05163645440040",
        '3' => "05163645443323 334241301001",
        '4' => "30360242",
        '5' => "460603334241301001",
        '6' => "36160501103041423303",
        '7' => "064610",
        '8' => "13040516364544331302011030414233",
        '9' => "10304145361605041343",
        '-' => "1333",
        '/' => "1036",
        '.' => "1020",
        '\'' => "2625",
        _ => "",
    }
}

/// Writes a text in the middle of a quad, as large as fits. Other alphabets are transliterated into capitals.
pub(crate) fn add_lettering(mesh: &mut Mesh, area: Quad, text: &str, surface: Surface) {
    let text = deunicode::deunicode(text).to_ascii_uppercase();
    let [bottom_left, bottom_right, top_right, top_left] = area.0;
    let (right, width_m) = (bottom_right - bottom_left).normalize_and_length();
    let (up, height_m) = (top_left - bottom_left).normalize_and_length();
    let size = vec2((text.len().max(1) - 1) as f32 * ADVANCE + GLYPH_SIZE.x, GLYPH_SIZE.y);
    let fitting_m = vec2(width_m, height_m) / (size + 2.0 * HALF_STROKE);
    let scale_m = vec2(fitting_m.min_element(), fitting_m.y.min(fitting_m.x / MIN_CONDENSING));
    for (rank, character) in text.chars().enumerate() {
        let point =
            |[column, row]: [u8; 2]| vec2(f32::from(column - b'0') + rank as f32 * ADVANCE, f32::from(row - b'0'));
        for line in strokes(character).split(' ') {
            for [from, to] in line.as_bytes().as_chunks().0.array_windows().map(|ends: &[[u8; 2]; 2]| ends.map(point)) {
                let along = (to - from).normalize() * HALF_STROKE;
                let (from, to, beside) = (from - along * 0.6, to + along * 0.6, along.perp());
                let corners =
                    [from - beside, to - beside, to + beside, from + beside].map(|at| (at - size / 2.0) * scale_m);
                mesh.face(&corners.map(|at| bottom_left.midpoint(top_right) + right * at.x + up * at.y), surface);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, vec3};

    use super::*;

    fn lettered(text: &str) -> Mesh {
        let mut mesh = Mesh::default();
        let area = Quad([Vec3::ZERO, Vec3::X * 2.0, vec3(2.0, 0.0, 0.3), Vec3::Z * 0.3]);
        add_lettering(&mut mesh, area, text, Surface::matte(0));
        mesh
    }

    #[test]
    fn a_text_of_any_length_or_alphabet_stays_within_its_sign_and_faces_outward() {
        for text in [
            "A",
            "Rue Princesse Caroline",
            "The quick brown fox jumps over the lazy dog 0123456789",
            "Тверская",
            "銀座",
        ] {
            let (mesh, margin_m) = (lettered(text), 0.01);
            let aabb = mesh.aabb();
            assert!(
                aabb.min.cmpge(Vec3::splat(-margin_m)).all() && aabb.max.cmple(vec3(2.0, 0.0, 0.3) + margin_m).all()
            );
            assert!(
                !mesh.indices.is_empty() && mesh.vertices.iter().all(|vertex| vertex.normal == [0, -127, 0]),
                "{text}"
            );
        }
        assert_eq!(lettered("Straße é"), lettered("STRASSE E"));
        assert_eq!(lettered(""), Mesh::default());
    }
}
