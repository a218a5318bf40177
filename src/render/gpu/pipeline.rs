//! Creates render pipelines from short descriptions: a shader, its vertex buffers, and the kind of output.

use super::context::Gpu;
use super::pipeline_compiler::{CompileProgress, Pipeline, PipelineCompiler};
use super::shaders::ShaderFiles;
use super::texture::{DEPTH_FORMAT, GBUFFER_FORMAT, HDR_FORMAT, SHADOW_MASK_FORMAT};
use crate::render::quality::Quality;
use crate::render::view::MAIN_VIEW;

/// The slope-scaled depth bias of shadow maps. Without it, a surface at a grazing angle to the sun shadows itself in
/// stripes. It is negative because depth is reversed.
const SHADOW_SLOPE_BIAS: f32 = -1.5;

/// What a pipeline draws into, and with what blending, depth test and face culling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PipelineOutput<'a> {
    /// Surfaces in the G-buffer, with back faces culled.
    Opaque,
    /// Two-sided surfaces in the G-buffer. The shadow of an `alpha_tested` surface runs the shader's `shadow_fragment`.
    Foliage { alpha_tested: bool },
    /// The depth of a shadow map. Both faces are drawn, because a bridge's deck casts its shadow with only an
    /// underside.
    ShadowMap,
    /// The shadow mask, and the depth that sorts its pixels by lighting shader.
    ShadowMask,
    /// The lit image, at the pixels of one lighting shader.
    Lighting,
    /// The colour of the lit image, blended with premultiplied alpha. The shader makes its own depth test.
    Overlay,
    /// Render targets of these formats, with no depth buffer and no blending.
    Textures(&'a [wgpu::TextureFormat]),
    /// Render targets of these formats, with no depth buffer and with additive blending.
    AdditiveTextures(&'a [wgpu::TextureFormat]),
    /// Render targets of these formats, with no depth buffer and blended with premultiplied alpha.
    BlendedTextures(&'a [wgpu::TextureFormat]),
}

/// The description of a render pipeline. Its bind groups are the globals or a shadow cascade (0), the pass's own (1),
/// the G-buffer (2), and one image that another pass has rendered (3).
#[derive(Clone, Copy)]
pub(crate) struct PipelineDesc<'a> {
    /// The name of the shader's file in `shaders/`, without `.wgsl`.
    shader: &'static str,
    output: PipelineOutput<'a>,
    vertex_entry: &'static str,
    fragment_entry: Option<&'static str>,
    vertex_buffers: &'a [wgpu::VertexBufferLayout<'static>],
    group_1: Option<&'a wgpu::BindGroupLayout>,
    reads_gbuffer: bool,
    reads_image: bool,
}

impl<'a> PipelineDesc<'a> {
    /// A pipeline with the entry points `vertex` and `fragment`, and no vertex buffers.
    pub(crate) fn new(shader: &'static str, output: PipelineOutput<'a>) -> Self {
        Self {
            shader,
            output,
            vertex_entry: "vertex",
            fragment_entry: Some("fragment"),
            vertex_buffers: &[],
            group_1: None,
            reads_gbuffer: matches!(
                output,
                PipelineOutput::ShadowMask | PipelineOutput::Lighting | PipelineOutput::Overlay
            ),
            reads_image: false,
        }
    }

    pub(crate) fn vertex_entry(self, vertex_entry: &'static str) -> Self {
        Self { vertex_entry, ..self }
    }

    pub(crate) fn fragment_entry(self, name: &'static str) -> Self {
        Self { fragment_entry: Some(name), ..self }
    }

    pub(crate) fn vertex_buffers(self, vertex_buffers: &'a [wgpu::VertexBufferLayout<'static>]) -> Self {
        Self { vertex_buffers, ..self }
    }

    pub(crate) fn bind_group_1(self, layout: &'a wgpu::BindGroupLayout) -> Self {
        Self { group_1: Some(layout), ..self }
    }

    pub(crate) fn reads_gbuffer(self) -> Self {
        Self { reads_gbuffer: true, ..self }
    }

    pub(crate) fn reads_image(self) -> Self {
        Self { reads_image: true, ..self }
    }
}

/// The two pipelines of something that is drawn in the main view and also casts a shadow.
pub(crate) struct ShadowCasterPipelines {
    main_view: Pipeline,
    shadow_map: Pipeline,
}

impl ShadowCasterPipelines {
    pub(crate) fn for_view(&self, view: usize) -> &Pipeline {
        if view == MAIN_VIEW { &self.main_view } else { &self.shadow_map }
    }
}

/// The layouts of the bind groups that many pipelines have.
pub(crate) struct SharedLayouts {
    pub globals: wgpu::BindGroupLayout,
    pub cascade: wgpu::BindGroupLayout,
    pub gbuffer: wgpu::BindGroupLayout,
    pub image: wgpu::BindGroupLayout,
}

/// Creates pipelines, and holds the settings that all the pipelines of one renderer share.
pub(crate) struct PipelineFactory {
    /// The format of the finished image.
    pub format: wgpu::TextureFormat,
    pub quality: Quality,
    pub shaders: ShaderFiles,
    pub layouts: SharedLayouts,
    compiler: PipelineCompiler,
}

impl PipelineFactory {
    pub(crate) fn new(
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
        layouts: SharedLayouts,
    ) -> Self {
        Self { format, quality, shaders, layouts, compiler: PipelineCompiler::default() }
    }

    /// Compiles the pipelines that have been created.
    pub(crate) fn compile(&self, gpu: &Gpu, progress: &CompileProgress) -> Result<(), wgpu::Error> {
        self.compiler.run(gpu, progress)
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

    pub(crate) fn create(&self, desc: PipelineDesc) -> Pipeline {
        let PipelineDesc { shader, output, vertex_entry, fragment_entry, .. } = desc;
        let source = self.shaders.compose(shader, self.quality, !self.format.is_srgb());
        let SharedLayouts { globals, cascade, gbuffer, image } = &self.layouts;
        let group_0 = if output == PipelineOutput::ShadowMap { cascade } else { globals };
        let wanted =
            [Some(group_0), desc.group_1, desc.reads_gbuffer.then_some(gbuffer), desc.reads_image.then_some(image)];
        // A gap is filled with an unused image. After a pipeline with a gap is set, wgpu 30 reads the wrong groups.
        let count = wanted.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let groups: Vec<_> = wanted[..count].iter().map(|group| group.unwrap_or(image).clone()).collect();
        let buffers: Vec<_> = desc.vertex_buffers.iter().cloned().map(Some).collect();
        let (targets, depth_stencil) = (output.colour_targets(), output.depth_state());
        let cull_mode = (output == PipelineOutput::Opaque).then_some(wgpu::Face::Back);
        self.compiler.add(move |device| {
            let (label, source) = (Some(shader), wgpu::ShaderSource::Wgsl(source.into()));
            let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            let bind_group_layouts = &Vec::from_iter(groups.iter().map(Some));
            let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex_entry),
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
                depth_stencil,
                multisample: Default::default(),
                fragment: fragment_entry.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

impl PipelineOutput<'_> {
    fn colour_targets(self) -> Vec<Option<wgpu::ColorTargetState>> {
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let (formats, blend): (&[_], _) = match self {
            Self::Opaque | Self::Foliage { .. } => (&[GBUFFER_FORMAT], None),
            Self::ShadowMap => (&[], None),
            Self::ShadowMask => (&[SHADOW_MASK_FORMAT], None),
            Self::Lighting => (&[HDR_FORMAT], None),
            Self::Overlay => (&[HDR_FORMAT], over),
            Self::Textures(formats) => (formats, None),
            Self::AdditiveTextures(formats) => (formats, Some(wgpu::BlendState { color: sum, alpha: sum })),
            Self::BlendedTextures(formats) => (formats, over),
        };
        // The lit image's alpha holds the depth.
        let write_mask = if self == Self::Overlay { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        formats.iter().map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask })).collect()
    }

    fn depth_state(self) -> Option<wgpu::DepthStencilState> {
        use wgpu::CompareFunction::{Always, Equal, GreaterEqual};
        let (writes, compare) = match self {
            // Depth is reversed, so a greater value is nearer.
            Self::Opaque | Self::Foliage { .. } | Self::ShadowMap => (true, GreaterEqual),
            Self::ShadowMask => (true, Always),
            Self::Lighting => (false, Equal),
            Self::Overlay => (false, Always),
            Self::Textures(_) | Self::AdditiveTextures(_) | Self::BlendedTextures(_) => return None,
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
