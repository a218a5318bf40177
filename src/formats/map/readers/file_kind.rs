//! Recognises the format of a map file from its first bytes.

/// A map format, or a compression format that may hold a map.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MapFileKind {
    Gzip,
    Bzip2,
    Pbf,
    Xml,
    Json,
    /// A format that is recognised but cannot be read, with advice for the user.
    Unsupported(&'static str),
}

impl MapFileKind {
    /// Returns `None` if the bytes match no known format.
    pub(super) fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0, 0, _, _, _, _, header @ ..] if header.starts_with(b"OSMHeader") => Some(Self::Pbf),
            [b'P', b'K', 3, 4, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                Some(Self::Unsupported("unpack this archive first"))
            }
            [0, 0, 0x27, 0x0A, ..] => Some(Self::Unsupported("this is a shapefile; save it as GeoJSON")),
            _ if start.starts_with(b"SQLite format 3") => {
                Some(Self::Unsupported("this is a GeoPackage; save it as GeoJSON"))
            }
            [0xFF, 0xE0, 4, b'o', b'5', ..] => Some(Self::Unsupported("this is O5M; convert it to PBF")),
            [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => {
                Some(Self::Unsupported("this is a picture, not a map's data"))
            }
            // The first printable character follows any white space, byte-order mark or zero bytes of UTF-16.
            _ => match start.iter().find(|byte| byte.is_ascii_graphic())? {
                b'<' => Some(Self::Xml),
                b'{' => Some(Self::Json),
                _ => None,
            },
        }
    }
}
