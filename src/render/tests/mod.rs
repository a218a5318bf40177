//! Tests that draw frames offscreen and assert on their pixels. Without an adapter they fail, and are never skipped.

mod cockpit;
mod frame;
mod harness;
mod light;
mod maps;
mod motion;
mod plants;
mod streets;
mod terrain;
mod terrain_lod;
