//! OpenStreetMap XML as the website, Overpass, JOSM and osmium write it, read as a stream.

use std::borrow::Cow;
use std::io::{BufRead, ErrorKind};
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::extract::Extract;

const CUT_SHORT: &str = "the file is cut short: it ends before </osm>";

/// On failure: the byte offset, and the cause.
pub(super) fn read(input: impl BufRead, extract: &mut Extract) -> Result<(), (u64, String)> {
    let mut reader = Reader::from_reader(input);
    let mut parser = Parser { extract, within: Within::Nothing, way_nodes: Vec::new(), way_tags: Vec::new() };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let outcome = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => parser.open(&element),
            Ok(Event::Empty(element)) => parser.open(&element).map(|()| parser.close(element.local_name().as_ref())),
            Ok(Event::End(element)) => {
                parser.close(element.local_name().as_ref());
                Ok(())
            }
            Ok(Event::Eof) if parser.within == Within::Nothing => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_))
                if parser.within != Within::Nothing && at_end(&mut reader) =>
            {
                Err(CUT_SHORT.into())
            }
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(error)) if error.kind() == ErrorKind::UnexpectedEof => Err(CUT_SHORT.into()),
            Err(quick_xml::Error::Io(error)) => Err(format!("the file is damaged: {error}")),
            Err(quick_xml::Error::Encoding(_)) => Err("this is not UTF-8, which OpenStreetMap XML must be".into()),
            Err(error) => Err(format!("not valid XML: {error}")),
        };
        outcome.map_err(|cause| (reader.buffer_position(), cause))?;
    }
}

fn at_end(reader: &mut Reader<impl BufRead>) -> bool {
    !reader.get_mut().fill_buf().is_ok_and(|rest| !rest.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    /// The root, or an element of no interest.
    Map,
    Node(i64),
    Way(i64),
}

struct Parser<'a> {
    extract: &'a mut Extract,
    within: Within,
    way_nodes: Vec<i64>,
    way_tags: Vec<(String, String)>,
}

impl Parser<'_> {
    fn open(&mut self, element: &BytesStart) -> Result<(), String> {
        match (self.within, element.local_name().as_ref()) {
            (Within::Nothing, "osm") => self.within = Within::Map,
            (Within::Nothing, other) => {
                return Err(format!("this is not OpenStreetMap XML: it has <{other}> for <osm>"));
            }
            (Within::Map, name @ ("node" | "way")) => {
                let [id, lon, lat, action, visible] = attributes(element, ["id", "lon", "lat", "action", "visible"])?;
                if action.as_deref() == Some("delete") || visible.as_deref() == Some("false") {
                    return Ok(());
                }
                let id = number(name, "id", id)?;
                if name == "way" {
                    self.within = Within::Way(id);
                } else {
                    self.within = Within::Node(id);
                    self.extract.add_node(id, number(name, "lon", lon)?, number(name, "lat", lat)?)?;
                }
            }
            (Within::Way(_), "nd") => {
                let [id, lon, lat] = attributes(element, ["ref", "lon", "lat"])?;
                // Overpass's `out geom` gives places here, and an empty <nd/> outside the box asked for.
                let id = if id.is_none() && lon.is_none() { i64::MIN } else { number("nd", "ref", id)? };
                if lon.is_some() {
                    self.extract.add_node(id, number("nd", "lon", lon)?, number("nd", "lat", lat)?)?;
                }
                self.way_nodes.push(id);
            }
            (Within::Node(_) | Within::Way(_), "tag") => {
                let [key, value] = attributes(element, ["k", "v"])?.map(Option::unwrap_or_default);
                if let Within::Node(id) = self.within {
                    self.extract.add_node_tag(id, &key, &value);
                } else {
                    let unescaped = quick_xml::escape::unescape(&value).unwrap_or(Cow::Borrowed(&value));
                    self.way_tags.push((key.into_owned(), unescaped.into_owned()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) {
        self.within = match (self.within, name) {
            (Within::Way(id), "way") => {
                self.extract.add_way(id, &self.way_tags, self.way_nodes.iter().copied());
                self.way_nodes.clear();
                self.way_tags.clear();
                Within::Map
            }
            (Within::Node(_), "node") => Within::Map,
            (_, "osm") => Within::Nothing,
            (within, _) => within,
        };
    }
}

fn attributes<'a, const N: usize>(
    element: &'a BytesStart,
    keys: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N], String> {
    let mut values = [const { None }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| format!("not valid XML: {error}"))?;
        if let Some(index) = keys.iter().position(|&key| key == attribute.key.0) {
            values[index] = Some(attribute.value);
        }
    }
    Ok(values)
}

fn number<T: FromStr>(element: &str, key: &str, text: Option<Cow<str>>) -> Result<T, String> {
    let text = text.ok_or_else(|| format!("<{element}> has no `{key}`"))?;
    text.trim().parse().map_err(|_| format!("<{element}> has {key}=\"{text}\", which is not a valid number"))
}
