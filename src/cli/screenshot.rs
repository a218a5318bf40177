//! `switchback screenshot` draws one fully streamed frame, or a numbered sequence of frames, without a window.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::options::{SceneOptions, number_between};
use super::output::{print_report, progress_bar};
use super::view::{DEFAULT_SIZE, FollowOptions, ViewOptions, camera};
use crate::app::{self, CameraPlacement, FrameSequence};
use crate::formats::{lowercase_extension, write_png};

#[derive(Args)]
pub(super) struct Screenshot {
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// Draw the interface too
    #[arg(long)]
    ui: bool,
    /// Write this many frames, up to a million, with the traffic running, numbered from FILE-0001.png
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Frames for each simulated second, from 0.1 to 1000
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = number_between(0.1, 1000.0), requires = "frames")]
    fps: f64,
    /// A view for the camera to fly on to over those frames, as --camera; may be repeated
    #[arg(long, value_name = "X,Y,HEIGHT,YAW,PITCH", value_parser = camera, allow_hyphen_values = true, requires = "frames", conflicts_with = "follow")]
    to: Vec<CameraPlacement>,
    /// Fly through the scene's bookmarks over those frames
    #[arg(long, requires = "frames", conflicts_with_all = ["to", "camera", "follow"])]
    bookmarks: bool,
    /// Print the file and its size as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten)]
    follow: FollowOptions,
}

impl Screenshot {
    pub(super) fn run(self) -> Result<()> {
        let (file, size) = (self.output.display().to_string(), self.view.size.unwrap_or(DEFAULT_SIZE));
        ensure!(
            lowercase_extension(&self.output) == "png",
            "{file}: a screenshot is a PNG, so its name must end in .png"
        );
        let mut scene = self.scene.load()?;
        let (launch, bookmarks) = self.view.launch_for_flight(&self.scene, &scene, self.bookmarks)?;
        let launch = self.follow.apply(launch, &mut scene)?;
        let reel = FrameSequence {
            size,
            with_interface: self.ui,
            path: [bookmarks, self.to].concat(),
            frames: self.frames.unwrap_or(1),
            frame_s: self.fps.recip(),
        };
        let digits = reel.frames.to_string().len().max(4);
        let name = |number: u32| match self.frames {
            Some(_) => self.output.with_file_name(format!(
                "{}-{number:0digits$}.png",
                self.output.file_stem().unwrap_or_default().display()
            )),
            None => self.output.clone(),
        };
        let (bar, is_interrupted) =
            (progress_bar("Drawing", reel.frames.into()), self.frames.map(|_| super::interrupts::stop_gracefully()));
        app::render_sequence(scene, &launch, &reel, |number, pixels| {
            write_png(&name(number), size, pixels)?;
            bar.inc(1);
            ensure!(
                !is_interrupted.as_ref().is_some_and(|it| it()),
                "interrupted after {number} of {} frames",
                reel.frames
            );
            Ok(())
        })?;
        drop(bar);
        if self.json {
            let file = name(1).display().to_string();
            print_report(
                &serde_json::json!({ "file": file, "width": size[0], "height": size[1], "frames": reel.frames }),
                true,
            )?;
        }
        Ok(())
    }
}
