//! Meshes out, as binary glTF 2.0: y up and north along -z, in metres, coloured by their vertices.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::{Value, json};

use crate::geom::{Mesh, MeshVertex};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// One node, with a material of its own.
pub(crate) struct Layer {
    pub name: &'static str,
    pub mesh: Mesh,
    pub roughness: f32,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the accessor's index. Every item is a multiple of four bytes, so none needs padding.
    fn add<T: bytemuck::Pod>(&mut self, items: &[T], target: u32, mut accessor: Value) -> usize {
        (accessor["bufferView"], accessor["count"]) = (self.views.len().into(), items.len().into());
        self.views.push(
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items), "target": target }),
        );
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let y_up = |vector: Vec3| Vec3::new(vector.x, vector.z, -vector.y);
        let normal = |vertex: &MeshVertex| y_up(Vec3::from(vertex.normal.map(f32::from)).normalize_or(Vec3::Z));
        let colour =
            |&MeshVertex { colour: [red, green, blue], .. }: &MeshVertex| [red, green, blue, u8::MAX].map(linear);
        let positions: Vec<Vec3> = mesh.vertices.iter().map(|vertex| y_up(vertex.position.into())).collect();
        let [min, max] = positions
            .iter()
            .fold([Vec3::MAX, Vec3::MIN], |[min, max], &at| [min.min(at), max.max(at)])
            .map(|corner| corner.to_array());
        let (normals, colours): (Vec<Vec3>, Vec<[u16; 4]>) =
            mesh.vertices.iter().map(|vertex| (normal(vertex), colour(vertex))).unzip();
        json!({
            "attributes": {
                "POSITION": self.add(&positions, VERTICES, json!({ "componentType": FLOAT, "type": "VEC3", "min": min, "max": max })),
                "NORMAL": self.add(&normals, VERTICES, json!({ "componentType": FLOAT, "type": "VEC3" })),
                "COLOR_0": self.add(&colours, VERTICES, json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": true })),
            },
            "indices": self.add(&mesh.indices, INDICES, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" })),
            "material": material,
        })
    }
}

/// From sRGB.
fn linear(channel: u8) -> u16 {
    let share = f32::from(channel) / 255.0;
    (65535.0 * if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) }).round() as u16
}

/// At least one layer has triangles. `about` goes in the asset's extras.
pub(crate) fn write_glb(
    layers: &[Layer],
    copyright: Option<&str>,
    about: Value,
    out: &mut impl Write,
) -> io::Result<()> {
    let (mut buffer, mut nodes, mut meshes, mut materials) = (Buffer::default(), Vec::new(), Vec::new(), Vec::new());
    for (index, Layer { name, mesh, roughness }) in
        layers.iter().filter(|layer| !layer.mesh.indices.is_empty()).enumerate()
    {
        nodes.push(json!({ "name": name, "mesh": index }));
        meshes.push(json!({ "name": name, "primitives": [buffer.primitive(mesh, index)] }));
        materials.push(
            json!({ "name": name, "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": roughness } }),
        );
    }
    let mut asset =
        json!({ "version": "2.0", "generator": concat!("Switchback ", env!("CARGO_PKG_VERSION")), "extras": about });
    copyright.into_iter().for_each(|credit| asset["copyright"] = credit.into());
    let mut text = serde_json::to_vec(&json!({
        "asset": asset,
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    }))?;
    text.resize(text.len().next_multiple_of(4), b' ');

    let length = |bytes: usize| {
        u32::try_from(bytes).map(u32::to_le_bytes).map_err(|_| io::Error::other("glTF holds 4 GB at most"))
    };
    let header =
        [*b"glTF", 2_u32.to_le_bytes(), length(28 + text.len() + buffer.bytes.len())?, length(text.len())?, *b"JSON"];
    [header.as_flattened(), &text, &length(buffer.bytes.len())?, b"BIN\0", &buffer.bytes]
        .into_iter()
        .try_for_each(|part| out.write_all(part))
}
