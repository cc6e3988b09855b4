//! Git's binary patches. diffy can apply them too, but without bounds, and it never returns from one that is cut short.

use std::io::Read;

use bstr::ByteSlice;
use diffy::binary::{BinaryBlock, BinaryBlockKind};

use crate::limits::FILE_BYTES;

const BASE85: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line starts with one of these, for a length of 1 to 52 bytes.
const LENGTHS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// `None` if the block is damaged, is for another source, or gives a file that is over the limit.
pub fn apply(block: &BinaryBlock, source: &[u8]) -> Option<Vec<u8>> {
    let mut packed = Vec::new();
    for line in block.data.data.lines().filter(|line| !line.is_empty()) {
        packed.extend(decode_line(line)?);
    }
    let (mut data, size) = (Vec::new(), block.data.size);
    flate2::read::ZlibDecoder::new(&packed[..]).take(size.min(FILE_BYTES) + 1).read_to_end(&mut data).ok()?;
    match block.kind {
        _ if data.len() as u64 != size => None,
        BinaryBlockKind::Literal => Some(data),
        BinaryBlockKind::Delta => apply_delta(&data, source),
    }
}

fn decode_line(line: &[u8]) -> Option<Vec<u8>> {
    let (&length, digits) = line.split_first()?;
    let add_digit = |sum: u32, &digit: &u8| sum.checked_mul(85)?.checked_add(BASE85.find_byte(digit)? as u32);
    let mut bytes = Vec::new();
    for group in digits.chunks(5) {
        bytes.extend(group.iter().try_fold(0, add_digit)?.to_be_bytes());
    }
    bytes.truncate(LENGTHS.find_byte(length)? + 1);
    Some(bytes)
}

/// A delta is two sizes, and then instructions that each insert bytes or copy a range of the source.
fn apply_delta(mut delta: &[u8], source: &[u8]) -> Option<Vec<u8>> {
    let (source_size, size) = (take_size(&mut delta)?, take_size(&mut delta)?);
    if source_size != source.len() || size as u64 > FILE_BYTES {
        return None;
    }
    let mut result = Vec::new();
    while let Some(&instruction) = delta.split_off_first().filter(|_| result.len() <= size) {
        result.extend_from_slice(if instruction & 0x80 == 0 {
            delta.split_off(..usize::from(instruction))?
        } else {
            let start = take_number(&mut delta, instruction & 0xf)?;
            let length = take_number(&mut delta, instruction >> 4 & 0x7)?;
            source.get(start..)?.get(..if length == 0 { 0x10000 } else { length })?
        });
    }
    (result.len() == size).then_some(result)
}

/// Seven bits from each byte, lowest first, for as long as the eighth is set.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let bytes = delta.split_off(..=delta.iter().position(|byte| byte & 0x80 == 0)?)?;
    bytes.iter().rev().try_fold(0usize, |size, byte| Some(size.checked_mul(0x80)? + usize::from(byte & 0x7f)))
}

/// The bits of `present` say which bytes of the number are written, lowest first. The others are zero.
fn take_number(delta: &mut &[u8], present: u8) -> Option<usize> {
    let places = (0..4).filter(|place| present >> place & 1 == 1);
    places.map(|place| Some(usize::from(*delta.split_off_first()?) << (8 * place))).sum()
}
