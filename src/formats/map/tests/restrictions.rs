//! Tests of importing turn restrictions.

use super::*;

/// Imports one restriction, and returns the restricted paths and the warnings. The map is a crossing at node 22, whose
/// eastern arm has two short ways and then a side street north from node 24.
fn read_restrictions(members: &str, tags: &str) -> (Vec<(Vec<i64>, bool)>, Vec<String>) {
    let ways: [(&[i64], &str); 7] = [
        (&[21, 22], ""),
        (&[32, 22], ""),
        (&[22, 12], "oneway=-1"),
        (&[23, 22], ""),
        (&[23, 24], ""),
        (&[24, 34, 44], ""),
        (&[1, 2], ""),
    ];
    let ways = (1..).zip(ways).map(|(id, (nodes, tags))| way(id, nodes, &format!("highway=residential,{tags}")));
    let map = map(&[ways.collect(), relation(members, &format!("type=restriction,{tags}"))]);
    let mut paths = Vec::new();
    for road in &map.roads {
        assert!(road.restrictions.iter().all(|rule| rule.nodes[..2].iter().all(|id| node_ids(road).contains(id))));
        paths.extend(road.restrictions.iter().map(|rule| (rule.nodes.clone(), rule.only)));
    }
    (paths, map.warnings)
}

#[test]
fn a_turn_restriction_becomes_the_path_of_nodes_through_the_turn() {
    let cases: [(&str, &str, &[i64], bool); 7] = [
        ("from:w1 via:n22 to:w2", "restriction=no_left_turn", &[21, 22, 32], false),
        ("from:w3 via:n22 to:w4", "restriction:motorcar=only_right_turn", &[12, 22, 23], true),
        ("from:w1 via:n22 to:w1", "restriction=no_u_turn,except=psv;bicycle", &[21, 22, 21], false),
        ("from:w1 to:w2", "restriction=no_left_turn", &[21, 22, 32], false),
        ("from:w1 via:w4 to:w5", "restriction=no_straight_on", &[21, 22, 23, 24], false),
        ("to:w6 via:w5 via:w4 from:w2", "restriction=no_u_turn", &[32, 22, 23, 24, 34], false),
        ("from:w6 via:w5 via:w4 to:w2", "restriction=only_u_turn", &[34, 24, 23, 22, 32], true),
    ];
    for (members, tags, nodes, only) in cases {
        assert_eq!(read_restrictions(members, tags), (vec![(nodes.to_vec(), only)], Vec::new()), "{members}");
    }
    assert_eq!(read_restrictions("from:w1 from:w2 via:n22 to:w4", "restriction=no_entry").0.len(), 2);
}

#[test]
fn a_restriction_that_applies_to_no_class_is_dropped_and_a_broken_one_is_reported() {
    for (members, tags, warnings) in [
        ("from:w1 via:n22 to:w2", "restriction=no_left_turn,except=bus;motorcar", 0),
        ("from:w1 via:n22 to:w2", "restriction:bicycle=no_left_turn", 0),
        ("from:w1 via:n22 to:w2", "restriction=no_right_turn_on_red", 0),
        ("from:w1 via:n22 to:w99", "restriction=only_left_turn", 0),
        ("from:w1 via:n22 to:w3", "restriction=no_right_turn", 0),
        ("from:w1 via:n22 to:w3", "restriction=only_right_turn", 1),
        ("from:w1 via:n22 to:w7", "restriction=no_left_turn", 1),
        ("from:w1 via:w4 via:w7 to:w6", "restriction=no_left_turn", 1),
        ("from:w1 via:n22 to:w2", "restriction=left", 1),
    ] {
        let (paths, lines) = read_restrictions(members, tags);
        assert_eq!((paths.len(), lines.len()), (0, warnings), "{members} {tags}");
    }
}
