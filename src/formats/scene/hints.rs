//! Guesses what the author of a faulty scene meant, so that an error can say how to mend it.

/// The Jaro-Winkler similarity below which a suggested name would mislead.
const MIN_SIMILARITY: f64 = 0.7;

/// The advice for a Windows path that was written between double quotes.
pub(super) const BACKSLASH_HINT: &str = "between double quotes a backslash starts an escape; write a path with `/`";

/// The likely reason why a line is not valid TOML, for the mistakes that the parser's own message does not explain.
pub(super) fn syntax_error_hint(line: &str) -> Option<&'static str> {
    // Text that is pasted from a web page or a word processor has these characters, which look like the plain ones.
    let pasted = line.chars().find_map(|mark| match mark {
        '\u{A0}' | '\u{202F}' => Some("the line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("the line has curly quotes; type straight ones"),
        '−' | '–' => Some("the line has a dash for a minus sign; type a hyphen"),
        _ => None,
    });
    pasted.or((line.contains('"') && line.contains('\\')).then_some(BACKSLASH_HINT))
}

/// Suggests the valid name that is nearest to a misspelt one, or lists the valid names if none is near.
pub(super) fn suggest_name(given: &str, valid: &[&str]) -> String {
    let given = given.to_lowercase();
    // Jaro-Winkler finds no similarity between very short words, so a single typing error also counts as near.
    let one_typo = |name: &str| if strsim::osa_distance(&given, name) == 1 { MIN_SIMILARITY } else { 0.0 };
    let similarity = |name: &str| strsim::jaro_winkler(&given, name).max(one_typo(name));
    let nearest = valid.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    match nearest.filter(|name| similarity(name) >= MIN_SIMILARITY) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", valid.join(", ")),
    }
}
