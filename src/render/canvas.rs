//! Textures that one pass paints for others to read, and the pipelines that paint them: no depth, and one sample.

use super::Gpu;
use super::gpu_timer::GpuTimer;
use super::pipeline::Pipelines;
use super::shaders::Shader;
use super::targets::{flat_texture, operations};

pub(super) const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(super) const FILTERED_TEXTURE: wgpu::BindingType = filtered_texture(wgpu::TextureViewDimension::D2);

pub(super) const fn filtered_texture(view_dimension: wgpu::TextureViewDimension) -> wgpu::BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: true };
    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(super) fn canvas(gpu: &Gpu, label: &str, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    let usage =
        wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC;
    gpu.device.create_texture(&flat_texture(label, size, format, usage)).create_view(&Default::default())
}

/// For a fragment shader's own group, numbered from 0.
pub(super) fn group_layout(gpu: &Gpu, label: &str, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

pub(super) fn group<const N: usize>(
    gpu: &Gpu,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}

/// What a pipeline that paints canvases is made from. Its group 0 is the globals.
#[derive(Clone, Copy)]
pub(super) struct Brush<'a> {
    pub shader: Shader<'a>,
    /// Of the vertex shader, and of the fragment shader.
    pub entry_points: [&'a str; 2],
    pub canvases: &'a [wgpu::TextureFormat],
    /// With these, instances are added up. Without, one triangle covers the canvas.
    pub instances: Option<&'a wgpu::VertexBufferLayout<'a>>,
    pub own_group: Option<&'a wgpu::BindGroupLayout>,
}

impl<'a> Brush<'a> {
    pub(super) fn covering(shader: &'a str, fragment: &'a str, canvases: &'a [wgpu::TextureFormat]) -> Self {
        Self { shader: Shader(shader), entry_points: ["vertex", fragment], canvases, instances: None, own_group: None }
    }

    pub(super) fn build(self, gpu: &Gpu, pipelines: &Pipelines) -> wgpu::RenderPipeline {
        let label = Some(self.shader.0);
        let source =
            wgpu::ShaderSource::Wgsl(self.shader.specialised(&pipelines.shaders, pipelines.quality, false).into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let groups = [Some(&pipelines.globals_layout), self.own_group];
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..1 + usize::from(self.own_group.is_some())],
            immediate_size: 0,
        });
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let blend = self.instances.map(|_| wgpu::BlendState { color: sum, alpha: sum });
        let targets: Vec<_> =
            self.canvases.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
        let buffers: Vec<_> = self.instances.into_iter().cloned().map(Some).collect();
        let [vertex, fragment] = self.entry_points.map(Some);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: vertex,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: fragment,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Records passes into canvases, each timed under its name.
pub(super) struct Easel<'a> {
    pub timer: &'a GpuTimer,
    pub encoder: &'a mut wgpu::CommandEncoder,
}

impl Easel<'_> {
    /// The canvases are cleared first. `groups` are bound from 0.
    pub(super) fn paint<const N: usize>(
        &mut self,
        name: &'static str,
        canvases: [&wgpu::TextureView; N],
        groups: &[&wgpu::BindGroup],
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let color_attachments = &canvases.map(|view| {
            let ops = operations(wgpu::Color::TRANSPARENT, true, true);
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        let descriptor = wgpu::RenderPassDescriptor { color_attachments, ..Default::default() };
        self.timer.pass(self.encoder, name, descriptor, |pass| {
            (0..).zip(groups).for_each(|(index, &group)| pass.set_bind_group(index, group, &[]));
            draw(pass);
        });
    }
}

/// Draws the one triangle that covers a target.
pub(super) fn cover(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
