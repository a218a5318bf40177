//! The parsers' complaints, put for a person who edits scenes.

/// Below this likeness a suggestion would mislead.
const MIN_LIKENESS: f64 = 0.7;

pub(super) const BACKSLASHES: &str = "between double quotes a backslash starts an escape; write a path with `/`";

/// The likely reason why a line is not TOML, where the parser's own would not help.
pub(super) fn slip_in(line: &str) -> Option<&'static str> {
    // Web pages and word processors swap these in for plain ones, and an editor shows no difference.
    let pasted = line.chars().find_map(|mark| match mark {
        '\u{A0}' | '\u{202F}' => Some("the line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("the line has curly quotes; type straight ones"),
        '−' | '–' => Some("the line has a dash for a minus sign; type a hyphen"),
        _ => None,
    });
    pasted.or((line.contains('"') && line.contains('\\')).then_some(BACKSLASHES))
}

/// `key` is the one whose value serde's message is about.
pub(super) fn reword(message: &str, key: Option<String>) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let is_key = message.starts_with("unknown field");
    if (is_key || message.starts_with("unknown variant"))
        && let Some(given) = quoted.next()
    {
        let valid: Vec<&str> = quoted.collect();
        let lower = given.to_lowercase();
        // Jaro's measure sees no likeness in the shortest words.
        let one_slip = |name: &str| if strsim::osa_distance(&lower, name) == 1 { MIN_LIKENESS } else { 0.0 };
        let likeness = |name: &str| strsim::jaro_winkler(&lower, name).max(one_slip(name));
        let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let subject = match key {
            Some(key) if !is_key => format!("`{key}` cannot be `{given}`"),
            _ => format!("unknown key `{given}`"),
        };
        return match nearest.filter(|name| likeness(name) >= MIN_LIKENESS) {
            Some(name) => format!("{subject}; did you mean `{name}`?"),
            None => format!("{subject}; expected one of: {}", valid.join(", ")),
        };
    }
    let message = match message.rsplit_once(", expected ") {
        // The range of the type that holds it is not the setting's, and would mislead.
        Some((found, "u8" | "u16" | "u32" | "u64" | "i64")) if found.contains("integer `") && !found.contains("`-") => {
            format!("{} is far too large", found.split('`').nth(1).unwrap_or(found))
        }
        Some((found, expected)) => {
            let expected = match expected {
                "f32" | "f64" => "a number",
                "i8" | "i32" | "i64" => "a whole number",
                "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
                "a sequence" if found.ends_with("map") => "a list of tables, each headed [[like.this]]",
                "a sequence" => "a list in square brackets",
                "a boolean" => "true or false",
                other if other.starts_with("struct ") => "a table",
                other => other,
            };
            let found = found.split_once(": ").map_or(found, |(_, found)| found);
            let found = found.replace("floating point", "decimal").replace("sequence", "a list");
            format!("expected {expected}, found {}", if found == "map" { "a table" } else { &found })
        }
        None => message.replace("missing field", "missing key"),
    };
    key.map_or(message.clone(), |key| format!("`{key}`: {message}"))
}
