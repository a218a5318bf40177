//! Capital letters and digits as strokes of triangles, for signs. They are sharp at any distance and need no texture.

use glam::{Vec2, vec2};

use super::mesh::{Mesh, Quad, Surface};

/// A glyph's points lie on a grid this wide and this high, and the next glyph starts this far beyond it.
const GLYPH_SIZE: Vec2 = vec2(4.0, 6.0);
const GLYPH_GAP: f32 = 1.9;
const HALF_STROKE: f32 = 0.48;
/// The places along a curve at which its straight pieces end.
const CURVE_SHARES: [f32; 3] = [0.33, 0.67, 1.0];
/// A long text is narrowed to this share of its width before it is made smaller.
const MIN_CONDENSING: f32 = 0.62;

/// The strokes of a character. Each point is two digits, for its column and for its row from the bottom. A point after
/// `~` is the control point of a quadratic curve to the next.
fn strokes(character: char) -> &'static str {
    match character {
        'A' => "002640 1232",
        'B' => "000626~4645~4323 0323~4342~402000",
        'C' => "45~4626~060402~0020~4041",
        'D' => "000616~4643~401000",
        'E' => "46060040 0333",
        'F' => "460600 0333",
        'G' => "45~4626~060402~0020~40424323",
        'H' => "0006 4046 0343",
        'I' => "0006",
        'J' => "4642~4020~0002",
        'K' => "0006 4602 1340",
        'L' => "060040",
        'M' => "0006214640",
        'N' => "00064046",
        'O' | '0' => "20~000204~0626~464442~4020",
        'P' => "000626~4644~422202",
        'Q' => "20~000204~0626~464442~4020 2240",
        'R' => "000626~4645~432303 2340",
        'S' => "45~4626~0605~0423~4241~4020~0001",
        'T' => "0646 2620",
        'U' => "0602~0020~404246",
        'V' => "062046",
        'W' => "0610253046",
        'X' => "0046 0640",
        'Y' => "062346 2320",
        'Z' => "06460040",
        '1' => "152620",
        '2' => "05~0626~4644~430040",
        '3' => "05~0626~4645~4323~4342~4020~0001",
        '4' => "30360242",
        '5' => "46060424~4442~4020~0001",
        '6' => "36~0602~0020~4042~4424~0402",
        '7' => "064610",
        '8' => "23~0305~0626~4645~4323~0302~0020~4042~4323",
        '9' => "10~4044~4626~0604~0222~4244",
        '-' => "0343",
        '/' => "0046",
        '.' => "0001",
        '\'' => "0605",
        _ => "",
    }
}

/// The width that a character's grid is drawn at.
fn glyph_width(character: char) -> f32 {
    match character {
        'I' | '.' | '\'' => 0.0,
        ' ' | '-' | '/' => 1.8,
        'E' | 'F' | 'J' | 'L' | '0'..='9' => 3.2,
        'A' | 'C' | 'G' | 'O' | 'Q' | 'V' => 4.4,
        'M' => 5.2,
        'W' => 6.4,
        _ => 3.8,
    }
}

/// The corners of one stroke on its glyph's grid, with each curve cut into straight pieces.
fn stroke_points(stroke: &str) -> Vec<Vec2> {
    let mut points: Vec<Vec2> = Vec::new();
    for run in stroke.split('~') {
        let mut own =
            run.as_bytes().as_chunks().0.iter().map(|it: &[u8; 2]| Vec2::from(it.map(|digit| f32::from(digit - b'0'))));
        if let Some(&from) = points.last()
            && let (Some(control), Some(to)) = (own.next(), own.next())
        {
            points.extend(CURVE_SHARES.map(|share| from.lerp(control, share).lerp(control.lerp(to, share), share)));
        }
        points.extend(own);
    }
    points
}

/// The right and the left corner at one end of a straight piece, looking toward its other end. A gentle joint with the
/// piece that goes on to `beyond` is mitred, and any other end is square.
fn stroke_end(end: Vec2, other_end: Vec2, beyond: Option<Vec2>) -> [Vec2; 2] {
    let along = (other_end - end).normalize();
    let (middle, beside) = match beyond.map(|beyond| (end - beyond).normalize()) {
        Some(before) if before.dot(along) > -0.1 => (end, (before + along).perp() / (1.0 + before.dot(along))),
        Some(_) => (end - along * 0.3 * HALF_STROKE, along.perp()),
        None => (end - along * 0.7 * HALF_STROKE, along.perp()),
    };
    [middle - beside * HALF_STROKE, middle + beside * HALF_STROKE]
}

/// Writes a text in the middle of a quad, as large as fits. Other alphabets are transliterated into capitals.
pub(crate) fn add_lettering(mesh: &mut Mesh, area: Quad, text: &str, surface: Surface) {
    let text = deunicode::deunicode(text).to_ascii_uppercase();
    let [bottom_left, bottom_right, top_right, top_left] = area.0;
    let (right, width_m) = (bottom_right - bottom_left).normalize_and_length();
    let (up, height_m) = (top_left - bottom_left).normalize_and_length();
    let length: f32 = text.chars().map(|character| glyph_width(character) + GLYPH_GAP).sum();
    let (size, mut left) = (vec2((length - GLYPH_GAP).max(0.0), GLYPH_SIZE.y), 0.0);
    let fitting_m = vec2(width_m, height_m) / (size + 2.0 * HALF_STROKE);
    let scale_m = vec2(fitting_m.min_element(), fitting_m.y.min(fitting_m.x / MIN_CONDENSING));
    for character in text.chars() {
        let place = |point: Vec2| vec2(left + point.x * glyph_width(character) / GLYPH_SIZE.x, point.y);
        for stroke in strokes(character).split(' ') {
            let points: Vec<Vec2> = stroke_points(stroke).into_iter().map(place).collect();
            for rank in 1..points.len() {
                let (from, to) = (points[rank - 1], points[rank]);
                let [a, d] = stroke_end(from, to, rank.checked_sub(2).map(|before| points[before]));
                let [c, b] = stroke_end(to, from, points.get(rank + 1).copied());
                let corners = [a, b, c, d].map(|at| (at - size / 2.0) * scale_m);
                mesh.face(&corners.map(|at| bottom_left.midpoint(top_right) + right * at.x + up * at.y), surface);
            }
        }
        left += glyph_width(character) + GLYPH_GAP;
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
