//! Lossless compression of a chunk's samples, for the cache of chunks that have left the view.
//!
//! Each sample is predicted from its neighbours to the west and south. The residuals are bit-packed in blocks that are
//! as narrow as their largest value allows.

use bitpacking::{BitPacker, BitPacker1x};

use super::cover::COVER_SIDE;
use super::key::{BORDERED_SIDE, ChunkKey};
use super::samples::ChunkSamples;
use crate::terrain::earthworks::TunnelBore;

const BLOCK_LEN: usize = BitPacker1x::BLOCK_LEN;
/// A block's header byte is its width in bits. A run of all-zero blocks has one header: this value plus the number of
/// blocks after the first.
const ZERO_RUN_BASE: u8 = 64;

/// How a sample is predicted from the samples before it.
#[derive(Clone, Copy)]
enum Predictor {
    /// The prediction is the sample to the south, which suits noisy data.
    South,
    /// The prediction lies on the plane through the samples to the west, south and south-west.
    Plane,
    /// The planar prediction is corrected by its own residual one row to the south, which suits smooth data.
    SecondOrder,
}

#[derive(Debug)]
pub(crate) struct PackedChunk {
    key: ChunkKey,
    planes: [Box<[u8]>; 7],
    /// The cover texture, with each of its four channels packed separately.
    cover: Option<[Box<[u8]>; 4]>,
    bores: Vec<TunnelBore>,
}

impl PackedChunk {
    pub(crate) fn new(samples: &ChunkSamples) -> Self {
        let cover = samples.cover.as_ref().map(|texels| {
            let bytes: &[[u8; 4]] = bytemuck::cast_slice(texels);
            std::array::from_fn(|channel| {
                pack(&bytes.iter().map(|texel| texel[channel].into()).collect::<Vec<_>>(), COVER_SIDE)
            })
        });
        let planes = samples.planes.each_ref().map(|plane| pack(plane, BORDERED_SIDE));
        Self { key: samples.key, planes, cover, bores: samples.bores.clone() }
    }

    pub(crate) fn unpack(&self) -> ChunkSamples {
        let cover = self.cover.as_ref().map(|channels| {
            let channels = channels.each_ref().map(|bytes| unpack(bytes, COVER_SIDE));
            (0..COVER_SIDE * COVER_SIDE)
                .map(|at| bytemuck::cast(channels.each_ref().map(|plane| plane[at] as u8)))
                .collect()
        });
        let planes = self.planes.each_ref().map(|bytes| unpack(bytes, BORDERED_SIDE));
        ChunkSamples { key: self.key, planes, cover, bores: self.bores.clone() }
    }

    /// The memory that the packed chunk takes, on the heap and inline.
    pub(crate) fn size_bytes(&self) -> usize {
        let planes = self.planes.iter().chain(self.cover.iter().flatten());
        size_of::<Self>() + size_of_val(&self.bores[..]) + planes.map(|bytes| bytes.len()).sum::<usize>()
    }

    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn height_bytes(&self) -> usize {
        self.planes[0].len()
    }
}

/// Packs a plane with whichever predictor gives the fewest bytes. An empty plane takes no bytes.
fn pack(plane: &[i32], side: usize) -> Box<[u8]> {
    if plane.is_empty() {
        return Box::default();
    }
    let mut residuals = plane.to_vec();
    let mut best = Vec::new();
    for predictor in [Predictor::South, Predictor::Plane, Predictor::SecondOrder] {
        difference(&mut residuals, predictor.step(side));
        let bytes = encode(predictor, &residuals);
        if !best.is_empty() && bytes.len() >= best.len() {
            break;
        }
        best = bytes;
    }
    best.into()
}

fn unpack(bytes: &[u8], side: usize) -> Vec<i32> {
    let Some((&predictor, mut rest)) = bytes.split_first() else { return Vec::new() };
    let mut zigzag = vec![0; (side * side).next_multiple_of(BLOCK_LEN)];
    let mut blocks = zigzag.chunks_exact_mut(BLOCK_LEN);
    while let Some(((&head, packed), block)) = rest.split_first().zip(blocks.next()) {
        rest = packed;
        match head.checked_sub(ZERO_RUN_BASE) {
            Some(further) => blocks.by_ref().take(further.into()).for_each(drop),
            None => rest = &packed[BitPacker1x::new().decompress(packed, block, head)..],
        }
    }
    let mut plane: Vec<i32> =
        zigzag[..side * side].iter().map(|&bits| (bits >> 1) as i32 ^ -((bits & 1) as i32)).collect();
    for predictor in [Predictor::South, Predictor::Plane, Predictor::SecondOrder][..=predictor.into()].iter().rev() {
        accumulate(&mut plane, predictor.step(side));
    }
    plane
}

impl Predictor {
    /// The distance in samples over which the previous predictor's residuals are differenced to give this predictor's.
    fn step(self, side: usize) -> usize {
        match self {
            Self::South | Self::SecondOrder => side,
            Self::Plane => 1,
        }
    }
}

fn difference(values: &mut [i32], step: usize) {
    let before = values.to_vec();
    values[step..].iter_mut().zip(before).for_each(|(value, before)| *value = value.wrapping_sub(before));
}

fn accumulate(values: &mut [i32], step: usize) {
    if step == 1 {
        values.iter_mut().fold(0i32, |sum, value| {
            *value = value.wrapping_add(sum);
            *value
        });
        return;
    }
    let mut rows = values.chunks_exact_mut(step);
    let Some(mut south) = rows.next() else { return };
    for row in rows {
        row.iter_mut().zip(&*south).for_each(|(value, south)| *value = value.wrapping_add(*south));
        south = row;
    }
}

fn encode(predictor: Predictor, residuals: &[i32]) -> Vec<u8> {
    let packer = BitPacker1x::new();
    // Zigzag encoding turns small numbers of either sign into small unsigned numbers.
    let mut zigzag: Vec<u32> = residuals.iter().map(|&residual| (residual << 1 ^ residual >> 31) as u32).collect();
    zigzag.resize(residuals.len().next_multiple_of(BLOCK_LEN), 0);
    let (mut bytes, mut run) = (vec![predictor as u8], None::<usize>);
    for block in zigzag.chunks_exact(BLOCK_LEN) {
        let (bits, end) = (packer.num_bits(block), bytes.len());
        match run.filter(|&head| bits == 0 && bytes[head] < u8::MAX) {
            Some(head) => bytes[head] += 1,
            None if bits == 0 => {
                bytes.push(ZERO_RUN_BASE);
                run = Some(end);
            }
            None => {
                bytes.resize(end + 1 + BitPacker1x::compressed_block_size(bits), bits);
                packer.compress(block, &mut bytes[end + 1..], bits);
                run = None;
            }
        }
    }
    bytes
}
