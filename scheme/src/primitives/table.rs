//! Hash functions, and the storage of hash tables; `lib/srfi/69.scm` has the rest.
//!
//! A table is a record. Its entries lie in a vector in the order in which they were added, three
//! slots each: a link, the key and the value. The link holds the key's hash and the position of the
//! next entry in its bucket, or `#f` once the entry is deleted; a slot is never used again, so a
//! walk can go on while the table changes. The buckets' first positions are in a bytevector, which
//! the collector need not scan. No hash depends on an address, so collections never cause a rehash.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::equivalence::{equal, has_parts, is_unique};
use super::{Primitive, argument, text};
use crate::heap::{Record, Value, Vector, View};
use crate::machine::{Error, Failure, Machine, Result};

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::between("hash", 1, 2, |vm, a| bounded(hash_equal(vm, a[0]), a)),
    Primitive::between("hash-by-identity", 1, 2, |vm, a| {
        bounded(hash_eqv(vm, a[0]), a)
    }),
    Primitive::between("string-hash", 1, 2, |_, a| {
        bounded(hash_chars(argument::chars(a[0])?), a)
    }),
    Primitive::between("string-ci-hash", 1, 2, |_, a| {
        bounded(hash_of(text::folded(a[0])?), a)
    }),
    Primitive::fixed("%accepts?", 2, accepts),
    Primitive::fixed("%table-find", 2, find),
    Primitive::fixed("%table-next", 3, next),
    Primitive::fixed("%table-add!", 4, add),
    Primitive::fixed("%table-remove!", 2, remove),
];

/// A hash and a position share a fixnum.
const HASH_BITS: u32 = 28;
const POSITION_BITS: u32 = 32;

type HashCode = u32;

#[inline]
fn hash_of(data: impl Hash) -> HashCode {
    let mut hasher = FxHasher::default();
    data.hash(&mut hasher);
    let hash = hasher.finish();
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as HashCode
}

fn hash_chars(chars: &[char]) -> HashCode {
    let mut hasher = FxHasher::default();
    let (twos, rest) = chars.as_chunks();
    twos.iter()
        .for_each(|&[a, b]| hasher.write_u64(u64::from(a) << 32 | u64::from(b)));
    rest.iter().for_each(|&c| hasher.write_u32(c.into()));
    hash_of(hasher.finish())
}

#[inline(always)]
fn hash_eqv(vm: &mut Machine, value: Value) -> HashCode {
    let number = match value.as_fixnum() {
        Some(n) => n as u64,
        None if value.is_boxed_number() => return hash_boxed_number(vm, value),
        None => vm.identity(value),
    };
    // Neighbouring numbers get buckets in the same cache line.
    hash_of(number >> 4) ^ (number & 15) as HashCode
}

fn hash_boxed_number(vm: &mut Machine, value: Value) -> HashCode {
    match value.view() {
        View::Flonum(x) => hash_of(x.to_bits()),
        View::Bignum(big) => hash_of((big.is_negative(), big.limbs())),
        View::Ratnum(r) => hash_two(vm, r.numerator(), r.denominator()),
        View::Compnum(z) => hash_two(vm, z.real(), z.imaginary()),
        _ => unreachable!("no other number is boxed"),
    }
}

fn hash_two(vm: &mut Machine, a: Value, b: Value) -> HashCode {
    hash_of((hash_eqv(vm, a), hash_eqv(vm, b)))
}

#[inline]
fn hash_equal(vm: &mut Machine, value: Value) -> HashCode {
    if let Some(string) = value.as_string() {
        hash_chars(string.chars())
    } else if let Some(bytevector) = value.as_bytevector() {
        hash_of(bytevector.bytes())
    } else if has_parts(value) {
        hash_structure(vm, value)
    } else {
        hash_eqv(vm, value)
    }
}

/// Hashes a bounded part of the unfolded structure, so that it ends on cycles.
fn hash_structure(vm: &mut Machine, value: Value) -> HashCode {
    let mut budget: usize = 4096;
    let mut hasher = FxHasher::default();
    let mut pending = SmallVec::<[Value; 16]>::from_slice(&[value]);
    while let Some(next) = pending.pop() {
        if let Some(pair) = next.as_pair() {
            hasher.write_u8(1);
            if budget >= 2 {
                budget -= 2;
                pending.push(pair.cdr());
                pending.push(pair.car());
            }
        } else if let Some(vector) = next.as_vector() {
            let count = vector.items().len().min(budget);
            hasher.write_usize(vector.items().len());
            budget -= count;
            pending.extend_from_slice(&vector.items()[..count]);
        } else if next.is_reference() {
            hasher.write_u32(hash_equal(vm, next));
        } else {
            hasher.write_usize(next.bits());
        }
    }
    hash_of(hasher.finish())
}

fn bounded(hash: HashCode, arguments: &[Value]) -> Result {
    let Some(&bound) = arguments.get(1) else {
        return Ok((hash as usize).into());
    };
    let limit = argument::count(bound).ok().filter(|&limit| limit > 0);
    Ok(
        (hash as usize
            % limit.ok_or_else(|| Error::expected("a positive exact integer", bound))?)
        .into(),
    )
}

/// `(%accepts? procedure count)`: whether a hash function can be called with so many arguments.
fn accepts(_: &mut Machine, arguments: &[Value]) -> Result {
    let count = argument::count(arguments[1])?;
    let mut clauses = arguments[0]
        .as_procedure()
        .into_iter()
        .flat_map(|procedure| procedure.code().clauses());
    Ok(clauses
        .any(|code| (code.arity.least..=code.arity.most).contains(&count))
        .into())
}

/// The first fields of the record that `lib/srfi/69.scm` defines.
#[derive(Clone, Copy)]
struct Table(Record);

const IS_EQUAL: usize = 0;
const SIZE: usize = 1;
/// How many slots of the entries have been used.
const USED: usize = 2;
const BUCKETS: usize = 3;
const ENTRIES: usize = 4;

const ENTRY_SLOTS: usize = 3;
/// A position is the index of an entry's key, so none is zero.
const NO_POSITION: usize = 0;

type Bucket = [u8; 4];

fn link(hash: HashCode, next: usize) -> Value {
    ((hash as usize) << POSITION_BITS | next).into()
}

/// The hash and the next position of the entry at `position`, unless there is none.
#[inline]
fn unlink(entries: &[Value], position: usize) -> Option<(HashCode, usize)> {
    let link = entries.get(position.wrapping_sub(1))?.as_index()?;
    Some(((link >> POSITION_BITS) as HashCode, link as u32 as usize))
}

impl Table {
    #[inline]
    fn of(value: Value) -> Table {
        Table(value.as_record().expect("the caller has checked"))
    }

    #[inline]
    fn number(self, field: usize) -> usize {
        self.0.fields()[field].as_index().unwrap_or_default()
    }

    #[inline]
    fn entries(self) -> Vector {
        self.0.fields()[ENTRIES]
            .as_vector()
            .expect("entries are a vector")
    }

    /// The number of buckets is a power of two.
    #[inline(always)]
    fn bucket<'a>(self, hash: HashCode) -> &'a mut Bucket {
        let bytes = self.0.fields()[BUCKETS]
            .as_bytevector()
            .expect("buckets are a bytevector")
            .bytes_mut();
        let buckets = bytes.as_chunks_mut().0;
        &mut buckets[hash as usize & (buckets.len() - 1)]
    }

    #[inline(always)]
    fn first(self, hash: HashCode) -> usize {
        u32::from_ne_bytes(*self.bucket(hash)) as usize
    }

    /// The first position, from `position` on in its bucket, whose key has this hash and `matches`.
    /// If there is none, the complement of the hash, which is negative.
    #[inline(always)]
    fn search(self, hash: HashCode, mut position: usize, matches: impl Fn(Value) -> bool) -> Value {
        let entries = self.entries().items();
        while let Some((its_hash, next)) = unlink(entries, position) {
            if its_hash == hash && matches(entries[position]) {
                return position.into();
            }
            position = next;
        }
        Value::fixnum(!i64::from(hash))
    }

    #[inline(always)]
    fn append(self, vm: &mut Machine, position: usize, hash: HashCode, key: Value, value: Value) {
        let entries = self.entries();
        entries.set(vm, position - 1, link(hash, self.first(hash)));
        entries.set(vm, position, key);
        entries.set(vm, position + 1, value);
        *self.bucket(hash) = (position as u32).to_ne_bytes();
    }

    /// Moves the entries that are not deleted to new storage with room for as many again.
    #[cold]
    fn rebuild(self, vm: &mut Machine) -> Result<()> {
        let capacity = (2 * self.number(SIZE)).next_power_of_two().max(8);
        if (capacity * ENTRY_SLOTS) >> POSITION_BITS != 0 {
            return Err(Failure::LargerThanHeap.into());
        }
        let old = self.entries().items();
        let entries = vm.make_vector(capacity * ENTRY_SLOTS, |_| Value::FALSE)?;
        let buckets =
            vm.make_bytevector(2 * capacity * size_of::<Bucket>(), |_| NO_POSITION as u8)?;
        self.0.set(vm, ENTRIES, entries.into());
        self.0.set(vm, BUCKETS, buckets.into());
        let mut used = 0;
        for position in (1..old.len()).step_by(ENTRY_SLOTS) {
            if let Some((hash, _)) = unlink(old, position) {
                self.append(vm, used + 1, hash, old[position], old[position + 1]);
                used += ENTRY_SLOTS;
            }
        }
        self.0.set(vm, USED, used.into());
        Ok(())
    }
}

/// `(%table-find table key)`, for a table that compares by `eqv?` or `equal?`: see [`Table::search`].
fn find(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (table, key) = (Table::of(arguments[0]), arguments[1]);
    if !is_unique(key) {
        return Ok(find_by_contents(vm, table, key));
    }
    let hash = hash_eqv(vm, key);
    Ok(table.search(hash, table.first(hash), |other| key == other))
}

#[inline(never)]
fn find_by_contents(vm: &mut Machine, table: Table, key: Value) -> Value {
    if table.0.fields()[IS_EQUAL].is_true() {
        let hash = hash_equal(vm, key);
        table.search(hash, table.first(hash), |other| equal(key, other))
    } else {
        let hash = hash_eqv(vm, key);
        table.search(hash, table.first(hash), |other| key.eqv(other))
    }
}

/// `(%table-next table code previous)` searches for the next entry, after position `previous` or
/// `#f`, for which the table's own hash function gave `code`.
fn next(vm: &mut Machine, arguments: &[Value]) -> Result {
    let table = Table::of(arguments[0]);
    let hash = hash_eqv(vm, arguments[1]);
    let start = match arguments[2].as_index() {
        Some(previous) => {
            unlink(table.entries().items(), previous).map_or(NO_POSITION, |(_, next)| next)
        }
        None => table.first(hash),
    };
    Ok(table.search(hash, start, |_| true))
}

/// `(%table-add! table missing key value)`, where `missing` is what the search for the key gave.
fn add(vm: &mut Machine, arguments: &[Value]) -> Result {
    let table = Table::of(arguments[0]);
    let hash = !arguments[1].as_fixnum().unwrap_or_default() as HashCode;
    if table.number(USED) == table.entries().items().len() {
        table.rebuild(vm)?;
    }
    let used = table.number(USED);
    table.append(vm, used + 1, hash, arguments[2], arguments[3]);
    table.0.set(vm, USED, (used + ENTRY_SLOTS).into());
    table.0.set(vm, SIZE, (table.number(SIZE) + 1).into());
    Ok(Value::UNSPECIFIED)
}

/// `(%table-remove! table position)`
fn remove(vm: &mut Machine, arguments: &[Value]) -> Result {
    let table = Table::of(arguments[0]);
    let (entries, position) = (table.entries(), argument::count(arguments[1])?);
    let Some((hash, after)) = unlink(entries.items(), position) else {
        return Ok(Value::UNSPECIFIED);
    };
    let mut before = table.first(hash);
    if before == position {
        *table.bucket(hash) = (after as u32).to_ne_bytes();
    } else {
        while let Some((its_hash, next)) = unlink(entries.items(), before) {
            if next == position {
                entries.set(vm, before - 1, link(its_hash, after));
                break;
            }
            before = next;
        }
    }
    (position - 1..=position + 1).for_each(|slot| entries.set(vm, slot, Value::FALSE));
    table.0.set(vm, SIZE, (table.number(SIZE) - 1).into());
    Ok(Value::UNSPECIFIED)
}
