//! Builds the passes' pipelines, which differ in little but their shader, their vertices and their style.

use super::shaders::{Shader, ShaderFiles};
use super::{Gpu, Quality, globals, shadows};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Solid,
    /// Behind everything, wherever nothing else was drawn.
    Backdrop,
    /// Blended over what is behind it, with premultiplied alpha.
    Glow,
    /// The same, but only where it is hidden, by the shader's `hidden_fragment`.
    Ghost,
}

/// The two pipelines of something that is seen and casts a shadow.
pub(super) struct Solid {
    colour: wgpu::RenderPipeline,
    shadow: wgpu::RenderPipeline,
}

impl Solid {
    pub(super) fn for_view(&self, view: usize) -> &wgpu::RenderPipeline {
        if view == shadows::MAIN_VIEW { &self.colour } else { &self.shadow }
    }
}

/// What all pipelines have in common.
pub(super) struct Pipelines {
    device: wgpu::Device,
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub quality: Quality,
    pub shaders: ShaderFiles,
    pub globals_layout: wgpu::BindGroupLayout,
    pub caster_layout: wgpu::BindGroupLayout,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality, shaders: ShaderFiles) -> Self {
        let supports = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(SAMPLES);
        let multisampled = quality > Quality::Low && supports(format) && supports(DEPTH_FORMAT);
        Self {
            device: gpu.device.clone(),
            format,
            samples: if multisampled { SAMPLES } else { 1 },
            quality,
            shaders,
            globals_layout: globals::layout(&gpu.device),
            caster_layout: shadows::caster_layout(&gpu.device),
        }
    }

    /// From the shader's `vertex` and `fragment`.
    pub(super) fn colour(
        &self,
        shader: Shader,
        buffers: &[wgpu::VertexBufferLayout],
        style: Style,
    ) -> wgpu::RenderPipeline {
        self.colour_with(shader, buffers, style, None)
    }

    /// With a group 1 of its own.
    pub(super) fn colour_with(
        &self,
        shader: Shader,
        buffers: &[wgpu::VertexBufferLayout],
        style: Style,
        own_group: Option<&wgpu::BindGroupLayout>,
    ) -> wgpu::RenderPipeline {
        let blend =
            matches!(style, Style::Glow | Style::Ghost).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let depth_compare = match style {
            Style::Solid | Style::Backdrop | Style::Glow => wgpu::CompareFunction::GreaterEqual,
            Style::Ghost => wgpu::CompareFunction::Less,
        };
        self.build(Recipe {
            shader,
            buffers,
            own_group,
            target: Some(wgpu::ColorTargetState { format: self.format, blend, write_mask: wgpu::ColorWrites::ALL }),
            cull_mode: (style == Style::Solid).then_some(wgpu::Face::Back),
            depth_write: style == Style::Solid,
            depth_compare,
            fragment: Some(if style == Style::Ghost { "hidden_fragment" } else { "fragment" }),
            alpha_to_coverage: false,
        })
    }

    /// Seen from both sides. With `has_holes`, it covers a share of a pixel's samples that follows its alpha.
    pub(super) fn foliage(
        &self,
        shader: Shader,
        buffers: &[wgpu::VertexBufferLayout],
        own_group: &wgpu::BindGroupLayout,
        has_holes: bool,
    ) -> wgpu::RenderPipeline {
        self.build(Recipe {
            target: Some(wgpu::ColorTargetState {
                format: self.format,
                blend: None,
                write_mask: wgpu::ColorWrites::COLOR,
            }),
            fragment: Some("fragment"),
            alpha_to_coverage: has_holes && self.samples > 1,
            ..Recipe::shadow(shader, buffers, Some(own_group))
        })
    }

    /// Foliage with holes, whose shadow has them too, by the shader's `cut_shadow`.
    pub(super) fn cut_out(
        &self,
        shader: Shader,
        buffers: &[wgpu::VertexBufferLayout],
        own_group: &wgpu::BindGroupLayout,
    ) -> Solid {
        let shadow = Recipe { fragment: Some("cut_shadow"), ..Recipe::shadow(shader, buffers, Some(own_group)) };
        Solid { colour: self.foliage(shader, buffers, own_group, true), shadow: self.build(shadow) }
    }

    /// For what casts shadows, by the shader's `cast_shadow`.
    pub(super) fn solid(
        &self,
        shader: Shader,
        buffers: &[wgpu::VertexBufferLayout],
        own_group: Option<&wgpu::BindGroupLayout>,
    ) -> Solid {
        let shadow = self.build(Recipe::shadow(shader, buffers, own_group));
        Solid { colour: self.colour_with(shader, buffers, Style::Solid, own_group), shadow }
    }

    fn build(&self, recipe: Recipe) -> wgpu::RenderPipeline {
        let label = Some(recipe.shader.0);
        let shaded = recipe.target.is_some();
        // As constants of the source, so that the compiler strips the branches not taken.
        let source = wgpu::ShaderSource::Wgsl(
            recipe.shader.specialised(&self.shaders, self.quality, !self.format.is_srgb()).into(),
        );
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let groups = [Some(if shaded { &self.globals_layout } else { &self.caster_layout }), recipe.own_group];
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..1 + usize::from(recipe.own_group.is_some())],
            immediate_size: 0,
        });
        let buffers: Vec<_> = recipe.buffers.iter().cloned().map(Some).collect();
        let targets = [recipe.target];
        // A surface at a grazing angle to the sun would otherwise shadow itself in stripes.
        let bias = wgpu::DepthBiasState { slope_scale: if shaded { 0.0 } else { -1.5 }, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(if shaded { "vertex" } else { "cast_shadow" }),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode: recipe.cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(recipe.depth_write),
                depth_compare: Some(recipe.depth_compare),
                stencil: Default::default(),
                bias,
            }),
            multisample: wgpu::MultisampleState {
                count: if shaded { self.samples } else { 1 },
                alpha_to_coverage_enabled: recipe.alpha_to_coverage,
                ..Default::default()
            },
            fragment: recipe.fragment.map(|entry_point| wgpu::FragmentState {
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &targets[..usize::from(shaded)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

struct Recipe<'a> {
    shader: Shader<'a>,
    buffers: &'a [wgpu::VertexBufferLayout<'a>],
    own_group: Option<&'a wgpu::BindGroupLayout>,
    /// None for a shadow map.
    target: Option<wgpu::ColorTargetState>,
    cull_mode: Option<wgpu::Face>,
    depth_write: bool,
    depth_compare: wgpu::CompareFunction,
    fragment: Option<&'static str>,
    alpha_to_coverage: bool,
}

impl<'a> Recipe<'a> {
    fn shadow(
        shader: Shader<'a>,
        buffers: &'a [wgpu::VertexBufferLayout<'a>],
        own_group: Option<&'a wgpu::BindGroupLayout>,
    ) -> Self {
        Self {
            shader,
            buffers,
            own_group,
            target: None,
            // A deck has only an underside to cast with.
            cull_mode: None,
            depth_write: true,
            depth_compare: wgpu::CompareFunction::GreaterEqual,
            fragment: None,
            alpha_to_coverage: false,
        }
    }
}
