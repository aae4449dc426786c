//! The old space, which is marked in place, and large objects that die young.

use mclosure_gc::{Heap, Kind, Word};

use crate::client::{BROKEN, Client, NIL, Shape, field, number};

const MIB: u64 = 1 << 20;

/// A vector of 1 to `longest` fields, all `number(n)` but for a last one that refers to a pair.
fn item(client: &mut Client, n: usize, longest: usize) -> Word {
    let mut fields = vec![number(n); n % longest];
    fields.push(client.cons(number(n), NIL));
    client.vector(&fields)
}

fn check(item: Word, n: usize, longest: usize) {
    assert!((0..n % longest).all(|index| field(item, index) == number(n)));
    assert_eq!(field(field(item, n % longest), 0), number(n));
}

#[test]
fn survivors_of_all_sizes_fill_the_holes_that_the_dead_leave() {
    for (longest, count) in [(3, 12_000), (37, 5000), (1500, 300)] {
        let mut client = Client::new("--gc-nursery=256K --gc-verify");
        let mut numbers: Vec<_> = (0..count).map(|n| n * 7919).collect();
        client.roots = numbers
            .iter()
            .map(|&n| item(&mut client, n, longest))
            .collect();
        client.collect(Kind::Major).unwrap();
        for round in 0..5 {
            for index in (round..count).step_by(4) {
                numbers[index] += 11;
                client.roots[index] = item(&mut client, numbers[index], longest);
            }
            client.collect(Kind::Minor).unwrap();
            client.collect(Kind::Major).unwrap();
        }
        (client.roots.iter().zip(numbers)).for_each(|(&item, n)| check(item, n, longest));
        let stats = client.heap.stats();
        assert!(
            stats.bytes_copied < stats.bytes_allocated / 2 * 3,
            "{stats}"
        );
    }
}

#[test]
fn dense_blocks_stay_and_sparse_ones_are_emptied() {
    let mut client = Client::new("");
    client.roots = (0..32_768).map(|n| client.cons(number(n), NIL)).collect();
    client.collect(Kind::Minor).unwrap();
    let places = client.roots.clone();
    client.collect(Kind::Major).unwrap();
    assert!(client.roots == places);

    client.roots = places.iter().copied().step_by(100).collect();
    client.collect(Kind::Major).unwrap();
    assert_eq!(client.heap.stats().bytes_in_use, 328 * 16);
    client.collect(Kind::Major).unwrap();
    for (n, &pair) in client.roots.iter().enumerate() {
        assert!(pair != places[100 * n] && field(pair, 0) == number(100 * n));
    }
}

#[test]
fn ephemerons_follow_keys_that_are_marked_in_place() {
    let mut client = Client::new("--gc-verify");
    let mut key = client.cons(number(7), NIL);
    for _ in 0..12_000 {
        let value = std::mem::replace(&mut key, client.cons(NIL, NIL));
        let link = client.object(Heap::allocate, Shape::Ephemeron, &[key, value]);
        client.roots.push(link);
    }
    client.roots.push(key);
    for kind in [Kind::Minor, Kind::Major] {
        client.collect(kind).unwrap();
        assert_eq!(field(field(client.roots[0], 1), 0), number(7));
    }
    client.roots.pop();
    client.collect(Kind::Major).unwrap();
    assert!(client.roots.iter().all(|&link| field(link, 1) == BROKEN));
}

#[test]
fn large_garbage_needs_few_major_collections() {
    // Freed by major collections alone, the vectors would need eight or more.
    check_large_garbage(MIB as usize, 2, 80 * MIB);
}

/// Its major collections cost next to nothing, so it has more of them rather than grow.
#[test]
fn a_tiny_heap_stays_small_under_large_garbage() {
    // It grows by 8 MB at least between two of them.
    check_large_garbage(1, 200 / 8, 32 * MIB);
}

/// Makes 200 MB of short-lived large vectors, while `live_words` stay alive.
fn check_large_garbage(live_words: usize, most_majors: u64, most_bytes: u64) {
    for words in [8300, 100_000] {
        let mut client = Client::new("");
        let mut fields = vec![NIL; words];
        let ballast = client.vector(&vec![NIL; live_words]);
        client.roots = vec![client.vector(&[NIL; 2]), NIL, ballast];
        client.poll().unwrap();
        let for_ballast = client.heap.stats().major_collections;
        for n in 0..200 * MIB as usize / 8 / words {
            fields[0] = client.cons(number(n), NIL);
            // The last of them is reached only from an old object, and the one before from a root.
            let (large, holder) = (client.vector(&fields), client.roots[0]);
            client.roots[1] = field(holder, 0);
            client.set(holder, 0, large);
            client.poll().unwrap();
            assert_eq!(
                field(client.roots[0], 0),
                large,
                "large objects do not move"
            );
            assert_eq!(field(field(large, 0), 0), number(n));
            assert!(n == 0 || field(field(client.roots[1], 0), 0) == number(n - 1));
        }
        let stats = client.heap.stats();
        assert!(
            stats.major_collections - for_ballast <= most_majors && stats.peak_heap < most_bytes,
            "{stats}"
        );
    }
}
