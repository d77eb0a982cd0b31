//! One value of any type, copied out of its vector.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::types::{Type, TypeKind};
use crate::vector::{Builder, Flat, Object};

/// The longest string that needs no allocation.
const SHORT: usize = 21;

/// Numbers and short strings are inline, so that a state can keep one without an allocation.
#[derive(Clone)]
pub(super) enum Held {
    Null,
    /// The stored bytes of a number or boolean, then zeros.
    Number(TypeKind, [u8; 16]),
    Short(TypeKind, u8, [u8; SHORT]),
    Long(TypeKind, Box<[u8]>),
    /// An array's elements, a map's keys and then its values, or a row's fields.
    Items(TypeKind, Box<[Held]>),
    Object(Object),
    /// A value and its comparison key, where the two differ.
    Keyed(Box<[Held; 2]>),
}

impl Held {
    /// The commonest types are copied in line, straight to where the value is kept.
    #[inline(always)]
    pub fn new(flat: &Flat, row: usize) -> Self {
        let number = |bits: u64| Held::Number(flat.kind(), u128::from(bits).to_le_bytes());
        match flat.ty() {
            _ if flat.is_null(row) => Held::Null,
            Type::BigInt | Type::Double => number(flat.values::<u64>()[row]),
            Type::Integer | Type::Date => number(flat.values::<u32>()[row].into()),
            _ => Self::with_key(flat, row),
        }
    }

    /// How a row that is not NULL orders beside this value. The commonest types are compared in line.
    #[inline(always)]
    pub fn order_of(&self, flat: &Flat, row: usize) -> Ordering {
        let low = |bits: &[u8; 16]| u128::from_le_bytes(*bits) as u64;
        match (self, flat.ty()) {
            (Held::Number(_, bits), Type::BigInt) => flat.values::<i64>()[row].cmp(&(low(bits) as i64)),
            (Held::Number(_, bits), Type::Integer | Type::Date) => flat.values::<i32>()[row].cmp(&(low(bits) as i32)),
            (Held::Number(_, bits), Type::Double) => {
                let (value, own) = (flat.values::<f64>()[row], f64::from_bits(low(bits)));
                value.partial_cmp(&own).unwrap_or_else(|| value.is_nan().cmp(&own.is_nan()))
            }
            (Held::Short(..) | Held::Long(..), Type::Varchar) => flat.bytes(row).cmp(self.bytes()),
            _ => self.order_of_key(flat, row),
        }
    }

    fn order_of_key(&self, flat: &Flat, row: usize) -> Ordering {
        Node::key(flat, row).compare(self.key())
    }

    fn with_key(flat: &Flat, row: usize) -> Self {
        let key = key_of(flat);
        if key.is_same(flat) {
            return Self::stored(flat, row);
        }
        Held::Keyed(Box::new([Self::stored(flat, row), Self::stored(key, row)]))
    }

    #[inline]
    fn stored(flat: &Flat, row: usize) -> Self {
        let kind = flat.kind();
        match Node::Row(flat, row).view() {
            View::Null => Held::Null,
            View::Number(kind, bits) => Held::Number(kind, bits.to_le_bytes()),
            View::Bytes(bytes) if bytes.len() <= SHORT => {
                let mut short = [0; SHORT];
                short[..bytes.len()].copy_from_slice(bytes);
                Held::Short(kind, bytes.len() as u8, short)
            }
            View::Bytes(bytes) => Held::Long(kind, bytes.into()),
            View::Object(object) => Held::Object(object.clone()),
            View::Items(_, count) => {
                let items = (0..count).map(|index| item_of(flat, row, index));
                Held::Items(kind, items.map(|(child, row)| Self::stored(child, row)).collect())
            }
        }
    }

    /// Appends the value to a builder of its type.
    pub fn write(&self, out: &mut Builder) {
        let expect =
            |kind: TypeKind, out: &Builder| assert!(kind == out.kind(), "cannot append {kind} to {}", out.ty());
        match self {
            Held::Null => out.push_null(),
            Held::Keyed(pair) => pair[0].write(out),
            Held::Object(object) => out.push_object(object.clone()),
            Held::Number(kind, bits) => {
                expect(*kind, out);
                let bits = u128::from_le_bytes(*bits);
                // SAFETY: each arm has the width of the builder's kind, which is a number or boolean.
                unsafe {
                    match kind.width() {
                        1 => out.push_unchecked(bits as u8),
                        2 => out.push_unchecked(bits as u16),
                        4 => out.push_unchecked(bits as u32),
                        8 => out.push_unchecked(bits as u64),
                        _ => out.push_unchecked(bits),
                    }
                }
            }
            Held::Short(kind, ..) | Held::Long(kind, _) => {
                expect(*kind, out);
                // SAFETY: the bytes came from a vector of the builder's kind.
                unsafe { out.push_copied(self.bytes()) }
            }
            Held::Items(kind, items) => {
                expect(*kind, out);
                let per_child = items.len() / out.children().len().max(1);
                for (items, child) in items.chunks(per_child.max(1)).zip(out.children()) {
                    items.iter().for_each(|item| item.write(child));
                }
                out.close_row();
            }
        }
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Held::Short(_, len, bytes) => &bytes[..usize::from(*len)],
            Held::Long(_, bytes) => bytes,
            _ => &[],
        }
    }

    #[inline]
    pub fn heap_size(&self) -> usize {
        #[inline(never)]
        fn of_all(items: &[Held]) -> usize {
            size_of_val(items) + items.iter().map(Held::heap_size).sum::<usize>()
        }
        match self {
            Held::Long(_, bytes) => bytes.len(),
            Held::Items(_, items) => of_all(items),
            Held::Keyed(pair) => of_all(&pair[..]),
            _ => 0,
        }
    }

    #[inline]
    pub fn key(&self) -> Node<'_> {
        match self {
            Held::Keyed(pair) => Node::Held(&pair[1]),
            _ => Node::Held(self),
        }
    }
}

/// A float needs no stored key: it is made canonical as it is compared.
#[inline]
fn key_of(flat: &Flat) -> &Flat {
    if flat.ty().is_float() { flat } else { flat.comparison_key() }
}

/// The child vector and row of the item at `index`, in the order of [`Held::Items`].
fn item_of(flat: &Flat, row: usize, index: usize) -> (&Flat, usize) {
    let rows = if flat.kind().has_offsets() { flat.range(row) } else { row..row + 1 };
    (&flat.children()[index / rows.len()], rows.start + index % rows.len())
}

/// A comparison key, held or still in its vector. It orders and hashes as [`Flat::compare`] and
/// [`Flat::hash`] do.
#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Held(&'a Held),
    Row(&'a Flat, usize),
}

enum View<'a> {
    Null,
    Number(TypeKind, u128),
    Bytes(&'a [u8]),
    Items(TypeKind, usize),
    Object(&'a Object),
}

impl<'a> Node<'a> {
    #[inline]
    pub fn key(flat: &'a Flat, row: usize) -> Self {
        Node::Row(key_of(flat), row)
    }

    #[inline(always)]
    fn view(self) -> View<'a> {
        let (flat, row) = match self {
            Node::Row(flat, row) => (flat, row),
            Node::Held(Held::Null | Held::Keyed(_)) => return View::Null,
            Node::Held(Held::Number(kind, bits)) => return View::Number(*kind, u128::from_le_bytes(*bits)),
            Node::Held(held @ (Held::Short(..) | Held::Long(..))) => return View::Bytes(held.bytes()),
            Node::Held(Held::Items(kind, items)) => return View::Items(*kind, items.len()),
            Node::Held(Held::Object(object)) => return View::Object(object),
        };
        match flat.kind() {
            _ if flat.is_null(row) => View::Null,
            TypeKind::Unknown | TypeKind::Function => View::Null,
            TypeKind::Varchar | TypeKind::Varbinary => View::Bytes(flat.bytes(row)),
            TypeKind::Opaque => flat.object(row).map_or(View::Null, View::Object),
            kind @ (TypeKind::Array | TypeKind::Map) => {
                View::Items(kind, flat.range(row).len() * flat.children().len())
            }
            kind @ TypeKind::Row => View::Items(kind, flat.children().len()),
            kind @ TypeKind::Boolean => View::Number(kind, flat.bit(row).into()),
            kind => View::Number(
                kind,
                match kind.width() {
                    1 => flat.values::<u8>()[row].into(),
                    2 => flat.values::<u16>()[row].into(),
                    4 => flat.values::<u32>()[row].into(),
                    8 => flat.values::<u64>()[row].into(),
                    _ => flat.values::<u128>()[row],
                },
            ),
        }
    }

    fn item(self, index: usize) -> Node<'a> {
        match self {
            Node::Held(Held::Items(_, items)) => Node::Held(&items[index]),
            Node::Held(_) => self,
            Node::Row(flat, row) => {
                let (child, row) = item_of(flat, row, index);
                Node::Row(child, row)
            }
        }
    }

    #[inline]
    pub fn compare(self, other: Node<'_>) -> Ordering {
        match (self.view(), other.view()) {
            (View::Number(kind, a), View::Number(_, b)) => ordered(kind, a).cmp(&ordered(kind, b)),
            (View::Bytes(a), View::Bytes(b)) => a.cmp(b),
            (View::Items(_, a), View::Items(_, b)) => self.compare_items(a, other, b),
            (View::Object(a), View::Object(b)) => address(a).cmp(&address(b)),
            (a, b) => matches!(a, View::Null).cmp(&matches!(b, View::Null)),
        }
    }

    #[inline(never)]
    fn compare_items(self, count: usize, other: Node<'_>, other_count: usize) -> Ordering {
        let mut orders = (0..count.min(other_count)).map(|index| self.item(index).compare(other.item(index)));
        orders.find(|order| order.is_ne()).unwrap_or(count.cmp(&other_count))
    }

    pub fn hash(self, state: &mut impl Hasher) {
        match self.view() {
            View::Null => state.write_u64(Flat::NULL_HASH),
            View::Bytes(bytes) => bytes.hash(state),
            View::Object(object) => state.write_usize(address(object)),
            View::Number(kind, bits) => match (kind.width(), canonical(kind, bits)) {
                (1, bits) => state.write_u8(bits as u8),
                (2, bits) => state.write_u16(bits as u16),
                (4, bits) => state.write_u32(bits as u32),
                (8, bits) => state.write_u64(bits as u64),
                (_, bits) => state.write_u128(bits),
            },
            View::Items(kind, count) => {
                if kind.has_offsets() {
                    state.write_usize(if kind == TypeKind::Map { count / 2 } else { count });
                }
                (0..count).for_each(|index| self.item(index).hash(state));
            }
        }
    }
}

fn address(object: &Object) -> usize {
    std::sync::Arc::as_ptr(object).addr()
}

/// The same bits, but for one NaN and one zero.
#[inline]
fn canonical(kind: TypeKind, bits: u128) -> u128 {
    let (real, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match kind {
        TypeKind::Real => if real.is_nan() { f32::NAN.abs() } else { real + 0.0 }.to_bits().into(),
        TypeKind::Double => if double.is_nan() { f64::NAN.abs() } else { double + 0.0 }.to_bits().into(),
        _ => bits,
    }
}

/// An integer that orders as the stored number does.
#[inline]
fn ordered(kind: TypeKind, bits: u128) -> i128 {
    let signed = (canonical(kind, bits) << (128 - 8 * kind.width())) as i128;
    let is_negative_float = signed < 0 && matches!(kind, TypeKind::Real | TypeKind::Double);
    if is_negative_float { signed ^ i128::MAX } else { signed }
}
