//! Ephemerons, finalisers, identity hashes, interned objects and pinned objects.

use std::cell::Cell;
use std::rc::Rc;

use mclosure_gc::{Heap, Kind, Word};

use crate::COLLECTORS;
use crate::client::{BROKEN, Client, NIL, Shape, field, number};

fn each_collection(test: impl Fn(Client, Kind)) {
    for collector in COLLECTORS {
        for kind in [Kind::Minor, Kind::Major] {
            test(Client::new(&format!("{collector} --gc-verify")), kind);
        }
    }
}

fn ephemeron(client: &mut Client, key: Word, value: Word) -> Word {
    client.object(Heap::allocate, Shape::Ephemeron, &[key, value])
}

/// A flag that is raised when the object dies.
fn watch(client: &mut Client, reference: Word) -> Rc<Cell<bool>> {
    let died = Rc::new(Cell::new(false));
    let flag = died.clone();
    // SAFETY: the reference is valid.
    unsafe {
        client
            .heap
            .on_death(reference, move || assert!(!flag.replace(true)))
    };
    died
}

#[test]
fn a_value_does_not_keep_its_own_key() {
    each_collection(|mut client, kind| {
        let key = client.cons(NIL, NIL);
        let value = client.cons(key, NIL);
        client.roots = vec![
            ephemeron(&mut client, key, value),
            ephemeron(&mut client, number(1), number(2)),
        ];
        client.collect(kind).unwrap();
        assert_eq!([0, 1].map(|i| field(client.roots[0], i)), [BROKEN, BROKEN]);
        assert_eq!(
            [0, 1].map(|i| field(client.roots[1], i)),
            [number(1), number(2)]
        );
    });
}

/// Each value is the next key, and the chain is met from its far end: a collector that repeats its
/// pass over the ephemerons would need hundreds of millions of steps.
#[test]
fn a_long_chain_lives_and_dies_with_its_first_key() {
    each_collection(|mut client, kind| {
        let last = client.cons(number(7), NIL);
        let mut key = last;
        for link in 0..20_000 {
            let value = key;
            let pinned = kind == Kind::Major && link % 100 == 0;
            key = client.object(
                if pinned {
                    Heap::allocate_pinned
                } else {
                    Heap::allocate
                },
                Shape::Vector,
                &[NIL],
            );
            let link = ephemeron(&mut client, key, value);
            client.roots.push(link);
        }
        client.roots.push(key);
        client.collect(kind).unwrap();
        assert_eq!(field(field(client.roots[0], 1), 0), number(7));
        client.roots.pop();
        client.collect(Kind::Major).unwrap();
        assert!(client.roots.iter().all(|&link| field(link, 1) == BROKEN));
    });
}

#[test]
fn finalisers_run_once_when_the_object_or_the_heap_dies() {
    each_collection(|mut client, kind| {
        let objects = [0; 3].map(|_| client.cons(NIL, NIL));
        let died = objects.map(|object| watch(&mut client, object));
        let deaths = || died.each_ref().map(|died| died.get());
        client.roots = objects[..2].to_vec();
        client.collect(kind).unwrap();
        assert_eq!(deaths(), [false, false, true]);
        client.roots.pop();
        client.collect(Kind::Major).unwrap();
        assert_eq!(deaths(), [false, true, true]);
        drop(client);
        assert_eq!(deaths(), [true, true, true]);
    });
}

#[test]
fn hashes_and_interned_objects_follow_moves() {
    each_collection(|mut client, kind| {
        let [kept, lost] = [1, 2].map(|n| client.cons(number(n), NIL));
        client.roots = vec![kept];
        // SAFETY: the references are valid.
        unsafe {
            let hash = client.heap.identity_hash(kept);
            assert_ne!(hash, client.heap.identity_hash(lost));
            client.heap.intern(99, lost);
            client.heap.intern(99, kept);
            for kind in [kind, Kind::Major] {
                client.collect(kind).unwrap();
                assert_eq!(client.heap.identity_hash(client.roots[0]), hash);
                assert_eq!(
                    client.heap.find_interned(99, |_| true),
                    Some(client.roots[0])
                );
            }
        }
        client.roots.clear();
        client.collect(Kind::Major).unwrap();
        assert_eq!(client.heap.find_interned(99, |_| true), None);
    });
}

#[test]
fn a_raw_pointer_into_a_pinned_object_keeps_it_and_its_contents() {
    each_collection(|mut client, kind| {
        for length in [1, 40, 12_000, 100_000] {
            let constant = client.cons(number(length), NIL);
            let code = client.object(
                Heap::allocate_pinned,
                Shape::Vector,
                &vec![constant; length],
            );
            let died = watch(&mut client, code);
            client.roots =
                vec![client.object(Heap::allocate, Shape::Pointers, &[code + length * 8])];
            client.collect(kind).unwrap();
            client.collect(Kind::Major).unwrap();
            assert_eq!(
                (died.get(), field(field(code, length - 1), 0)),
                (false, number(length))
            );
            client.roots.clear();
            client.collect(Kind::Major).unwrap();
            assert_eq!((died.get(), client.heap.stats().bytes_in_use), (true, 0));
        }
    });
}
