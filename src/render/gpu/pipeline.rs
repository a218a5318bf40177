//! Creates render pipelines from short descriptions: a shader, its vertex buffers, and the kind of output.

use super::context::Gpu;
use super::shaders::ShaderFiles;
use super::texture::DEPTH_FORMAT;
use crate::render::quality::Quality;
use crate::render::view::MAIN_VIEW;

const MSAA_SAMPLES: u32 = 4;
/// The slope-scaled depth bias of shadow maps. Without it, a surface at a grazing angle to the sun shadows itself in
/// stripes. It is negative because depth is reversed.
const SHADOW_SLOPE_BIAS: f32 = -1.5;

/// What a pipeline draws into, and with what blending, depth test and face culling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PipelineOutput<'a> {
    /// Opaque surfaces in the main view, with back faces culled.
    Opaque,
    /// Two-sided opaque surfaces in the main view. An `alpha_tested` surface has holes: it uses alpha to coverage, and
    /// its shadow runs the shader's `shadow_fragment`.
    Foliage { alpha_tested: bool },
    /// The background of the main view, drawn wherever no opaque surface was.
    Background,
    /// Transparent surfaces in the main view, blended with premultiplied alpha.
    Blended,
    /// Transparent surfaces in the main view, drawn only where an opaque surface is nearer than they are.
    BlendedWhereHidden,
    /// The depth of a shadow map. Both faces are drawn, because a bridge's deck casts its shadow with only an
    /// underside.
    ShadowMap,
    /// Single-sampled render targets of these formats, with no depth buffer and no blending.
    Textures(&'a [wgpu::TextureFormat]),
    /// Single-sampled render targets of these formats, with no depth buffer and with additive blending.
    AdditiveTextures(&'a [wgpu::TextureFormat]),
}

/// The description of a render pipeline. Its bind group 0 is the globals, or the cascade when it draws a shadow map.
#[derive(Clone, Copy)]
pub(crate) struct PipelineDesc<'a> {
    /// The name of the shader's file in `shaders/`, without `.wgsl`.
    shader: &'a str,
    output: PipelineOutput<'a>,
    vertex_entry: &'a str,
    fragment_entry: Option<&'a str>,
    vertex_buffers: &'a [wgpu::VertexBufferLayout<'a>],
    /// The layout of bind group 1, if the shader has one.
    group_1: Option<&'a wgpu::BindGroupLayout>,
}

impl<'a> PipelineDesc<'a> {
    /// A pipeline with the entry points `vertex` and `fragment`, no vertex buffers and no bind group 1.
    pub(crate) fn new(shader: &'a str, output: PipelineOutput<'a>) -> Self {
        Self {
            shader,
            output,
            vertex_entry: "vertex",
            fragment_entry: Some("fragment"),
            vertex_buffers: &[],
            group_1: None,
        }
    }

    pub(crate) fn vertex_entry(self, vertex_entry: &'a str) -> Self {
        Self { vertex_entry, ..self }
    }

    pub(crate) fn fragment_entry(self, name: &'a str) -> Self {
        Self { fragment_entry: Some(name), ..self }
    }

    pub(crate) fn vertex_buffers(self, vertex_buffers: &'a [wgpu::VertexBufferLayout<'a>]) -> Self {
        Self { vertex_buffers, ..self }
    }

    pub(crate) fn bind_group_1(self, layout: &'a wgpu::BindGroupLayout) -> Self {
        Self { group_1: Some(layout), ..self }
    }
}

/// The two pipelines of something that is drawn in the main view and also casts a shadow.
pub(crate) struct ShadowCasterPipelines {
    main_view: wgpu::RenderPipeline,
    shadow_map: wgpu::RenderPipeline,
}

impl ShadowCasterPipelines {
    pub(crate) fn for_view(&self, view: usize) -> &wgpu::RenderPipeline {
        if view == MAIN_VIEW { &self.main_view } else { &self.shadow_map }
    }
}

/// Creates pipelines, and holds the settings that all the pipelines of one renderer share.
pub(crate) struct PipelineFactory {
    device: wgpu::Device,
    /// The colour format of the main view.
    pub format: wgpu::TextureFormat,
    /// The MSAA sample count of the main view.
    pub samples: u32,
    pub quality: Quality,
    pub shaders: ShaderFiles,
    /// The layout of bind group 0 in every pipeline but those of shadow maps.
    pub globals_layout: wgpu::BindGroupLayout,
    /// The layout of bind group 0 in the pipelines of shadow maps.
    pub cascade_layout: wgpu::BindGroupLayout,
}

impl PipelineFactory {
    pub(crate) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
        globals_layout: wgpu::BindGroupLayout,
        cascade_layout: wgpu::BindGroupLayout,
    ) -> Self {
        let supports_msaa =
            |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(MSAA_SAMPLES);
        let multisampled = quality > Quality::Low && supports_msaa(format) && supports_msaa(DEPTH_FORMAT);
        let samples = if multisampled { MSAA_SAMPLES } else { 1 };
        Self { device: gpu.device.clone(), format, samples, quality, shaders, globals_layout, cascade_layout }
    }

    /// Creates the described pipeline, and a second one that draws the same vertices into a shadow map with the
    /// shader's `shadow_vertex`.
    pub(crate) fn create_shadow_caster(&self, desc: PipelineDesc) -> ShadowCasterPipelines {
        let alpha_tested = desc.output == PipelineOutput::Foliage { alpha_tested: true };
        let shadow_desc = PipelineDesc {
            output: PipelineOutput::ShadowMap,
            vertex_entry: "shadow_vertex",
            fragment_entry: alpha_tested.then_some("shadow_fragment"),
            ..desc
        };
        ShadowCasterPipelines { main_view: self.create(desc), shadow_map: self.create(shadow_desc) }
    }

    pub(crate) fn create(&self, desc: PipelineDesc) -> wgpu::RenderPipeline {
        let (label, output) = (Some(desc.shader), desc.output);
        let encode_srgb = output.is_main_view() && !self.format.is_srgb();
        let source = wgpu::ShaderSource::Wgsl(self.shaders.compose(desc.shader, self.quality, encode_srgb).into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let group_0 = if output == PipelineOutput::ShadowMap { &self.cascade_layout } else { &self.globals_layout };
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(group_0), desc.group_1][..1 + usize::from(desc.group_1.is_some())],
            immediate_size: 0,
        });
        let buffers: Vec<_> = desc.vertex_buffers.iter().cloned().map(Some).collect();
        let targets = output.colour_targets(self.format);
        let samples = if output.is_main_view() { self.samples } else { 1 };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(desc.vertex_entry),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: (output == PipelineOutput::Opaque).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: output.depth_state(),
            multisample: wgpu::MultisampleState {
                count: samples,
                alpha_to_coverage_enabled: samples > 1 && output == PipelineOutput::Foliage { alpha_tested: true },
                ..Default::default()
            },
            fragment: desc.fragment_entry.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl PipelineOutput<'_> {
    fn is_main_view(self) -> bool {
        !matches!(self, Self::ShadowMap | Self::Textures(_) | Self::AdditiveTextures(_))
    }

    fn colour_targets(self, main_format: wgpu::TextureFormat) -> Vec<Option<wgpu::ColorTargetState>> {
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let main_view = &[main_format][..];
        let (formats, blend) = match self {
            Self::Opaque | Self::Foliage { .. } | Self::Background => (main_view, None),
            Self::Blended | Self::BlendedWhereHidden => {
                (main_view, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING))
            }
            Self::ShadowMap => (&[][..], None),
            Self::Textures(formats) => (formats, None),
            Self::AdditiveTextures(formats) => (formats, Some(wgpu::BlendState { color: sum, alpha: sum })),
        };
        // The alpha of foliage is its coverage, which must not make the finished image transparent.
        let write_mask =
            if matches!(self, Self::Foliage { .. }) { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        formats.iter().map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask })).collect()
    }

    fn depth_state(self) -> Option<wgpu::DepthStencilState> {
        // Depth is reversed, so a greater value is nearer.
        let (writes, compare) = match self {
            Self::Opaque | Self::Foliage { .. } | Self::ShadowMap => (true, wgpu::CompareFunction::GreaterEqual),
            Self::Background | Self::Blended => (false, wgpu::CompareFunction::GreaterEqual),
            Self::BlendedWhereHidden => (false, wgpu::CompareFunction::Less),
            Self::Textures(_) | Self::AdditiveTextures(_) => return None,
        };
        let slope_scale = if self == Self::ShadowMap { SHADOW_SLOPE_BIAS } else { 0.0 };
        Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        })
    }
}
