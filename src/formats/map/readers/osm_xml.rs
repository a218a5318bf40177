//! Streams OpenStreetMap XML, as the website, Overpass, JOSM and osmium write it.

use std::borrow::Cow;
use std::io::{BufRead, ErrorKind};
use std::ops::Range;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use smallvec::SmallVec;

use super::overpass::check_remark;
use crate::formats::map::coordinates::LonLatBounds;
use crate::formats::map::elements::{MISSING_NODE, MapElements, RelationMember};
use crate::formats::map::tags::OsmTags;

const CUT_SHORT: &str = "the file is cut short: it ends before </osm>";
/// The greatest size of one node, way or relation, which is held whole in memory. The largest real element is far
/// smaller.
const MAX_ELEMENT_BYTES: u64 = 256 << 20;

/// Reads an XML map into `elements`. The error holds the byte offset and the cause.
pub(super) fn read(input: impl BufRead, elements: &mut MapElements) -> Result<(), (u64, String)> {
    let mut reader = Reader::from_reader(input.take(MAX_ELEMENT_BYTES));
    let mut parser = OsmXmlParser::new(elements);
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        if parser.context == XmlContext::Root {
            reader.get_mut().set_limit(MAX_ELEMENT_BYTES);
        }
        let event = reader.read_event_into(&mut buffer);
        let outcome = match event {
            _ if reader.get_ref().limit() == 0 => {
                Err(format!("one element is over the limit of {} MB", MAX_ELEMENT_BYTES >> 20))
            }
            Ok(Event::Start(element)) => parser.open(&element),
            Ok(Event::Empty(element)) => {
                parser.open(&element).and_then(|()| parser.close(element.local_name().as_ref()))
            }
            Ok(Event::End(element)) => parser.close(element.local_name().as_ref()),
            Ok(Event::Text(text)) if parser.context == XmlContext::Remark => check_remark(&text),
            Ok(Event::Eof) if parser.context == XmlContext::AfterRoot => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) if at_end(&mut reader) => Err(CUT_SHORT.into()),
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

/// The XML element that the parser is inside.
#[derive(Clone, Copy, PartialEq)]
enum XmlContext {
    BeforeRoot,
    Root,
    Remark,
    Node,
    Way,
    Relation,
    /// A relation's member way, with the way's id. Overpass may give the way's nodes inside the member.
    Member(i64),
    /// An element that is marked as deleted, or a node without coordinates.
    Ignored,
    AfterRoot,
}

struct OsmXmlParser<'a> {
    elements: &'a mut MapElements,
    context: XmlContext,
    /// The id of the node, way or relation that is being read.
    id: i64,
    version: u32,
    nodes: Vec<i64>,
    members: Vec<RelationMember>,
    /// The key and the value of each tag of the element that is being read, as ranges of `text`.
    tags: Vec<[Range<usize>; 2]>,
    text: String,
}

impl<'a> OsmXmlParser<'a> {
    fn new(elements: &'a mut MapElements) -> Self {
        let (nodes, members, tags, text) = Default::default();
        Self { elements, context: XmlContext::BeforeRoot, id: 0, version: 0, nodes, members, tags, text }
    }

    fn open(&mut self, element: &BytesStart) -> Result<(), String> {
        match (self.context, element.local_name().as_ref()) {
            (XmlContext::Way | XmlContext::Member(_), "nd") => {
                // Overpass's `out geom` gives coordinates here, and an empty <nd/> for a node outside the requested
                // box.
                let [id, lon, lat] = attributes(element, ["ref", "lon", "lat"])?;
                let id = id.map(|id| parse_attribute("nd", "ref", Some(id))).transpose()?;
                let id = match lon.as_deref() {
                    None | Some("") => id.unwrap_or(MISSING_NODE),
                    Some(_) => self.elements.add_node(
                        id,
                        parse_attribute("nd", "lon", lon)?,
                        parse_attribute("nd", "lat", lat)?,
                    )?,
                };
                self.nodes.push(id);
            }
            (XmlContext::Node | XmlContext::Way | XmlContext::Relation, "tag") => {
                let tag = attributes(element, ["k", "v"])?.map(|text| {
                    let (text, start) = (text.unwrap_or_default(), self.text.len());
                    self.text += &quick_xml::escape::unescape(&text).unwrap_or(Cow::Borrowed(&text));
                    start..self.text.len()
                });
                self.tags.push(tag);
            }
            (XmlContext::Root, name @ ("node" | "way" | "relation")) => self.open_element(name, element)?,
            (XmlContext::Relation, "member") => {
                let [kind, role, id] = attributes(element, ["type", "role", "ref"])?;
                let (kind, id) = (kind.unwrap_or_default(), parse_attribute("member", "ref", id)?);
                self.members.extend(RelationMember::new(&kind, &role.unwrap_or_default(), id));
                if kind == "way" {
                    self.context = XmlContext::Member(id);
                }
            }
            (XmlContext::Root, "bounds") => {
                let sides = attributes(element, ["minlon", "minlat", "maxlon", "maxlat"])?;
                let sides = sides.map(|side| parse_attribute("bounds", "side", side).unwrap_or(f64::NAN));
                self.elements.declared_bounds.extend(LonLatBounds::new(sides));
            }
            (XmlContext::Root, "remark") => self.context = XmlContext::Remark,
            (XmlContext::BeforeRoot | XmlContext::AfterRoot, "osm") => self.context = XmlContext::Root,
            (XmlContext::BeforeRoot | XmlContext::AfterRoot, "osmChange") => {
                return Err("this is a list of changes, not a map".into());
            }
            (XmlContext::BeforeRoot | XmlContext::AfterRoot, other) => {
                return Err(format!("this is not OpenStreetMap XML: it has <{other}> for <osm>"));
            }
            _ => {}
        }
        Ok(())
    }

    fn open_element(&mut self, name: &str, element: &BytesStart) -> Result<(), String> {
        let [id, lon, lat, action, visible, version] =
            attributes(element, ["id", "lon", "lat", "action", "visible", "version"])?;
        self.version = version.and_then(|text| text.parse().ok()).unwrap_or(0);
        let is_deleted = action.as_deref() == Some("delete") || visible.as_deref() == Some("false");
        self.context = match name {
            _ if is_deleted => XmlContext::Ignored,
            "node" if lon.is_none() && lat.is_none() => XmlContext::Ignored,
            "node" => XmlContext::Node,
            "way" => XmlContext::Way,
            _ => XmlContext::Relation,
        };
        self.id = parse_attribute(name, "id", id)?;
        if self.context == XmlContext::Node {
            self.elements.add_node(
                Some(self.id),
                parse_attribute(name, "lon", lon)?,
                parse_attribute(name, "lat", lat)?,
            )?;
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Result<(), String> {
        match (self.context, name) {
            (XmlContext::Member(id), "member") => {
                if !self.nodes.is_empty() {
                    self.elements.add_way(id, OsmTags::NONE, self.nodes.drain(..))?;
                }
                self.context = XmlContext::Relation;
            }
            (_, "node" | "way" | "relation" | "remark") => self.close_element()?,
            (_, "osm") => self.context = XmlContext::AfterRoot,
            _ => {}
        }
        Ok(())
    }

    fn close_element(&mut self) -> Result<(), String> {
        let pairs: SmallVec<[(&str, &str); 24]> =
            self.tags.drain(..).map(|[key, value]| (&self.text[key], &self.text[value])).collect();
        let tags = |noun| OsmTags { pairs: &pairs, noun, number: self.id };
        match std::mem::replace(&mut self.context, XmlContext::Root) {
            XmlContext::Node => self.elements.tag_node(self.id, &pairs),
            XmlContext::Way => {
                self.elements.add_way(self.id, tags("way"), self.nodes.drain(..))?;
                self.elements.set_way_version(self.id, self.version);
            }
            XmlContext::Relation => self.elements.add_relation(tags("relation"), self.members.drain(..))?,
            _ => {}
        }
        drop(pairs);
        self.text.clear();
        Ok(())
    }
}

/// The values of the named attributes of an element, in the order of `keys`.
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

fn parse_attribute<T: FromStr>(element: &str, key: &str, text: Option<Cow<str>>) -> Result<T, String> {
    let text = text.ok_or_else(|| format!("<{element}> has no `{key}`"))?;
    text.trim().parse().map_err(|_| format!("<{element}> has {key}=\"{text}\", which is not a valid number"))
}
