//! Splits a PBF file into frames, and unpacks those in LZ4 or Zstandard, which the `osmpbf` crate cannot.
//!
//! A frame is a length, a `BlobHeader` message and a `Blob` message. The crate keeps those two types private, so their
//! fields are read by number.

use std::io::{Error, Read, Result};

use protobuf::well_known_types::empty::Empty;
use protobuf::{Message, UnknownValueRef};

/// The format's limits on the two messages.
const MAX_HEADER_BYTES: u64 = 64 << 10;
const MAX_BLOB_BYTES: u64 = 32 << 20;
const HEADER_DATA_SIZE: u32 = 3;
const BLOB_RAW: u32 = 1;
const BLOB_RAW_SIZE: u32 = 2;
const BLOB_LZ4: u32 = 6;
const BLOB_ZSTD: u32 = 7;

/// Reads the next frame, and returns it in a form that `osmpbf` decodes.
pub(super) fn read_frame(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let mut header = read_message(input, checked(u32::from_be_bytes(length).into(), MAX_HEADER_BYTES)?)?;
    let mut blob = read_message(input, size_field(&header, HEADER_DATA_SIZE)?)?;
    let raw = match [BLOB_LZ4, BLOB_ZSTD].map(|field| blob.unknown_fields().get(field)) {
        [Some(UnknownValueRef::LengthDelimited(packed)), _] => {
            Some(lz4_flex::block::decompress(packed, size_field(&blob, BLOB_RAW_SIZE)?).map_err(Error::other)?)
        }
        [_, Some(UnknownValueRef::LengthDelimited(packed))] => {
            Some(zstd::bulk::decompress(packed, size_field(&blob, BLOB_RAW_SIZE)?)?)
        }
        _ => None,
    };
    if let Some(raw) = raw {
        blob = Empty::new();
        blob.mut_unknown_fields().add_length_delimited(BLOB_RAW, raw);
    }
    header.mut_unknown_fields().remove(HEADER_DATA_SIZE);
    header.mut_unknown_fields().add_varint(HEADER_DATA_SIZE, blob.compute_size());
    let mut frame = (header.compute_size() as u32).to_be_bytes().to_vec();
    header.write_to_vec(&mut frame)?;
    blob.write_to_vec(&mut frame)?;
    Ok(frame)
}

fn read_message(input: &mut impl Read, size: usize) -> Result<Empty> {
    let mut bytes = vec![0; size];
    input.read_exact(&mut bytes)?;
    Ok(Empty::parse_from_bytes(&bytes)?)
}

fn size_field(message: &Empty, field: u32) -> Result<usize> {
    match message.unknown_fields().get(field) {
        Some(UnknownValueRef::Varint(size)) => checked(size, MAX_BLOB_BYTES),
        _ => Err(Error::other("a block has no size")),
    }
}

fn checked(size: u64, most: u64) -> Result<usize> {
    if size <= most { Ok(size as usize) } else { Err(Error::other(format!("a block claims to have {size} bytes"))) }
}
