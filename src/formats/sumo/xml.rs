//! Streams the elements of one of SUMO's XML files, and parses their attributes with errors that name file and line.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec2;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::formats::map::open_decompressed;
use crate::formats::{FormatError, text};
use crate::geom::MAX_COORDINATE_M;
use crate::traffic::LATEST_S;

/// The greatest size of one file after decompression, which is held in memory while it is read.
const MAX_FILE_BYTES: u64 = 1 << 30;
/// No element of a scenario lies this deep.
const MAX_DEPTH: usize = 16;
/// The root element comes within this many bytes, after a generator's comment that repeats its whole configuration.
const HEADER_BYTES: u64 = 1 << 16;

pub(super) const CONFIG_ROOTS: [&str; 2] = ["configuration", "sumoConfiguration"];

/// One element, with all that it contains.
pub(super) struct Element<'a> {
    path: &'a Path,
    line: usize,
    name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    fn new(path: &'a Path, line: usize, start: &BytesStart) -> Result<Self, FormatError> {
        let invalid = |error: &dyn Display| FormatError::at_line(path, line, format_args!("not valid XML: {error}"));
        let mut attributes = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute.map_err(|error| invalid(&error))?;
            let value = unescape(&attribute.value).map(Cow::into_owned).map_err(|error| invalid(&error))?;
            attributes.push((attribute.key.0.to_owned(), value));
        }
        Ok(Self { path, line, name: start.local_name().as_ref().to_owned(), attributes, children: Vec::new() })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn children_named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// An error at this element's line, which starts with its kind and its id.
    pub(super) fn error(&self, cause: impl Display) -> FormatError {
        let id = self.get("id").map(|id| format!(" {id:?}")).unwrap_or_default();
        FormatError::at_line(self.path, self.line, format_args!("{}{id} {cause}", self.name))
    }

    /// The error for a reference to something that the scenario does not define.
    pub(super) fn unknown(&self, kind: &str, id: &str) -> FormatError {
        self.error(format_args!("names the {kind} {id:?}, which is not defined"))
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.trim())
    }

    pub(super) fn required(&self, key: &str) -> Result<&str, FormatError> {
        self.get(key).ok_or_else(|| self.error(format_args!("has no `{key}`")))
    }

    pub(super) fn is_set(&self, key: &str) -> bool {
        self.get(key)
            .is_some_and(|text| ["1", "true", "yes", "on", "x"].iter().any(|yes| text.eq_ignore_ascii_case(yes)))
    }

    /// Parses an attribute if it is there. `expected` says in the error what it must be.
    pub(super) fn parse<T>(
        &self,
        key: &str,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, FormatError> {
        let refuse = |text: &str| self.error(format_args!("has {key}=\"{text:.60}\", which is not {expected}"));
        self.get(key).map(|text| parse(text).ok_or_else(|| refuse(text))).transpose()
    }

    pub(super) fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, FormatError> {
        let expected = format_args!("a number from {} to {}", range.start(), range.end());
        self.parse(key, expected, |text| text.parse().ok().filter(|number| range.contains(number)))
    }

    pub(super) fn index(&self, key: &str) -> Result<Option<usize>, FormatError> {
        self.parse(key, "a whole number", |text| text.parse::<u32>().ok().map(|index| index as usize))
    }

    pub(super) fn time_s(&self, key: &str) -> Result<Option<f64>, FormatError> {
        self.parse(key, "a time within a year, in seconds or as h:m:s", parse_time_s)
    }

    pub(super) fn shape(&self, key: &str) -> Result<Option<Vec<DVec2>>, FormatError> {
        let point = |text: &str| {
            let mut numbers = text.split(',').map(|it| it.parse().ok().filter(|it: &f64| it.abs() <= MAX_COORDINATE_M));
            Some(DVec2::new(numbers.next()??, numbers.next()??))
        };
        self.parse(key, "a list of points", |text| text.split_whitespace().map(point).collect())
    }
}

/// Parses seconds, `h:m:s` or `d:h:m:s`.
pub(in crate::formats) fn parse_time_s(text: &str) -> Option<f64> {
    let parts: Vec<f64> = text.rsplit(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let time_s: f64 = parts.iter().zip([1.0, 60.0, 3600.0, 86_400.0]).map(|(count, unit_s)| count * unit_s).sum();
    (matches!(parts.len(), 1 | 3 | 4) && time_s.abs() <= LATEST_S.into()).then_some(time_s)
}

fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, FormatError> {
    let mut bytes = Vec::new();
    let read = open_decompressed(path).and_then(|file| text::utf8_stream(file).take(most).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| FormatError::unreadable(path, &error))
}

/// The name of a file's root element, if it is XML.
pub(super) fn root_name(path: &Path) -> Option<String> {
    let bytes = read_bytes(path, HEADER_BYTES).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let mut reader = Reader::from_str(&text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => return Some(root.local_name().as_ref().to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Whether a file belongs to a SUMO scenario, under any name but a map's.
pub(in crate::formats) fn is_scenario(path: &Path) -> bool {
    let roots = ["net", "routes", "additional"];
    // A look into a compressed file starts a thread, and bzip2, which SUMO never writes, unpacks 900 kB for it.
    let is_named_as_map = ["pbf", "osm", "geojson", "bz2"].contains(&crate::formats::format_extension(path).as_str());
    !is_named_as_map
        && path.is_file()
        && root_name(path).is_some_and(|root| CONFIG_ROOTS.iter().chain(&roots).any(|known| *known == root))
}

/// Calls `visit` with the root, without its contents, and with each element that lies directly in it.
pub(super) fn for_each_element(
    path: &Path,
    roots: &[&str],
    mut visit: impl FnMut(&Element, &Element) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    let bytes = read_bytes(path, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FormatError::in_file(path, format_args!("over the limit of {} GB of text", MAX_FILE_BYTES >> 30)));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        FormatError::at_line(path, text::line_at(&bytes, error.valid_up_to()), "this is not UTF-8; save it as that")
    })?;
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<Element>::new());
    let (mut line, mut counted_to) = (1, 0);
    loop {
        let position = reader.buffer_position() as usize;
        line += text::line_at(&bytes[counted_to..], position - counted_to) - 1;
        counted_to = position;
        let refuse = |cause: &dyn Display| FormatError::at_line(path, line, cause);
        let event = reader.read_event().map_err(|error| refuse(&format_args!("not valid XML: {error}")))?;
        if let Event::Start(start) | Event::Empty(start) = &event {
            open.push(Element::new(path, line, start)?);
        }
        match (&event, &open[..]) {
            (Event::Eof, []) => return Err(refuse(&"the file is empty")),
            (Event::Eof, [root, ..]) => return Err(refuse(&format_args!("the file ends before </{}>", root.name))),
            (_, [root]) if !roots.contains(&root.name()) => {
                return Err(refuse(&format_args!("expected <{}>, but this file holds <{}>", roots[0], root.name)));
            }
            _ if open.len() > MAX_DEPTH => return Err(refuse(&"the elements are nested too deeply")),
            _ => {}
        }
        if let Event::Empty(_) | Event::End(_) = event
            && let Some(closed) = open.pop()
        {
            match &mut open[..] {
                [] => return Ok(()),
                [root] => visit(root, &closed)?,
                [.., parent] => parent.children.push(closed),
            }
        }
    }
}
