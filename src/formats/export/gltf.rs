//! Writes meshes as binary glTF 2.0, in metres and with vertex colours. In glTF, y is up and north is along -z.

use std::io::{self, Write};

use bytemuck::Pod;
use glam::Vec3;
use gltf::binary::{Glb, Header};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::material::{PbrMetallicRoughness, StrengthFactor};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index, Root};
use serde_json::Value;

use crate::geom::{Aabb, Mesh, MeshVertex};

/// The most that a GLB file's 32-bit length can hold, less room for its headers and padding.
const MAX_CONTENT_BYTES: usize = u32::MAX as usize - 64;

/// A mesh that becomes one glTF node, with a material of its own.
pub(crate) struct GltfLayer {
    pub name: &'static str,
    pub mesh: Mesh,
    pub roughness: f32,
}

/// Writes the layers that have triangles, of which there must be at least one. `extras` goes in the file's `asset`.
pub(crate) fn write_glb(
    layers: &[GltfLayer],
    copyright: Option<&str>,
    extras: Value,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut builder = GltfBuilder::default();
    let nodes =
        layers.iter().filter(|layer| !layer.mesh.indices.is_empty()).map(|layer| builder.add_node(layer)).collect();
    let GltfBuilder { mut root, buffer } = builder;
    root.scene = Some(root.push(json::Scene { nodes, name: None, extensions: None, extras: None }));
    root.push(json::Buffer { byte_length: buffer.len().into(), name: None, uri: None, extensions: None, extras: None });
    root.asset = json::Asset {
        copyright: copyright.map(str::to_owned),
        generator: Some(concat!("Switchback ", env!("CARGO_PKG_VERSION")).into()),
        extras: Some(serde_json::value::to_raw_value(&extras)?),
        ..Default::default()
    };
    let json = root.to_vec()?;
    if json.len() + buffer.len() > MAX_CONTENT_BYTES {
        return Err(io::Error::other("glTF holds 4 GB at most"));
    }
    // `to_writer` computes the length in the header itself.
    let header = Header { magic: *b"glTF", version: 2, length: 0 };
    Glb { header, json: json.into(), bin: Some(buffer.into()) }.to_writer(out).map_err(io::Error::other)
}

/// A glTF document under construction, and the one binary buffer that its accessors point into.
#[derive(Default)]
struct GltfBuilder {
    root: Root,
    buffer: Vec<u8>,
}

impl GltfBuilder {
    fn add_node(&mut self, layer: &GltfLayer) -> Index<json::Node> {
        let name = || Some(layer.name.to_owned());
        let pbr_metallic_roughness = PbrMetallicRoughness {
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(layer.roughness),
            ..Default::default()
        };
        let material = self.root.push(json::Material { name: name(), pbr_metallic_roughness, ..Default::default() });
        let primitives = vec![self.add_primitive(&layer.mesh, material)];
        let mesh =
            self.root.push(json::Mesh { name: name(), primitives, weights: None, extensions: None, extras: None });
        self.root.push(json::Node { name: name(), mesh: Some(mesh), ..Default::default() })
    }

    fn add_primitive(&mut self, mesh: &Mesh, material: Index<json::Material>) -> Primitive {
        let y_up = |vector: Vec3| Vec3::new(vector.x, vector.z, -vector.y);
        let normal = |vertex: &MeshVertex| y_up(Vec3::from(vertex.normal.map(f32::from)).normalize_or(Vec3::Z));
        let colour = |&MeshVertex { colour: [red, green, blue], .. }: &MeshVertex| {
            [red, green, blue, u8::MAX].map(linear_from_srgb)
        };
        let positions: Vec<Vec3> = mesh.vertices.iter().map(|vertex| y_up(vertex.position.into())).collect();
        let (normals, colours): (Vec<Vec3>, Vec<[u16; 4]>) =
            mesh.vertices.iter().map(|vertex| (normal(vertex), colour(vertex))).unzip();

        let bounds = Aabb::<Vec3>::from_points(positions.iter().copied());
        let [min, max] = [bounds.min, bounds.max].map(|corner| Some(corner.to_array().into()));
        let positions =
            Accessor { min, max, ..self.store(&positions, Target::ArrayBuffer, ComponentType::F32, Type::Vec3) };
        let normals = self.store(&normals, Target::ArrayBuffer, ComponentType::F32, Type::Vec3);
        let colours =
            Accessor { normalized: true, ..self.store(&colours, Target::ArrayBuffer, ComponentType::U16, Type::Vec4) };
        let indices = self.store(&mesh.indices, Target::ElementArrayBuffer, ComponentType::U32, Type::Scalar);
        let attributes =
            [(Semantic::Positions, positions), (Semantic::Normals, normals), (Semantic::Colors(0), colours)];
        Primitive {
            attributes: attributes.map(|(semantic, accessor)| (Valid(semantic), self.root.push(accessor))).into(),
            indices: Some(self.root.push(indices)),
            material: Some(material),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }

    /// Appends items to the buffer and returns an accessor for them. An item's size must be a multiple of four bytes.
    fn store<T: Pod>(&mut self, items: &[T], target: Target, component: ComponentType, shape: Type) -> Accessor {
        let view = self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(self.buffer.len().into()),
            byte_length: size_of_val(items).into(),
            byte_stride: None,
            target: Some(Valid(target)),
            name: None,
            extensions: None,
            extras: None,
        });
        self.buffer.extend_from_slice(bytemuck::cast_slice(items));
        Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: items.len().into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            normalized: false,
            min: None,
            max: None,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        }
    }
}

/// Converts one channel of an 8-bit sRGB colour to the 16-bit linear value that glTF wants.
fn linear_from_srgb(channel: u8) -> u16 {
    let srgb = f32::from(channel) / 255.0;
    (65535.0 * if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }).round() as u16
}
