//! Trees, rocks and grass.
