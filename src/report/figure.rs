//! Drawings as data. A plugin never writes markup, so users' text stays text in the page.

use std::fmt::Write;

use html_escape::encode_safe;
use serde_json::{Value, json};

use crate::text::printable;

/// A drawing for a report: coloured cells, with lines and text over them.
///
/// Coordinates are in cells, from the top left. Colours are `0xRRGGBB`.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    size: (usize, usize),
    scale: f64,
    cells: String,
    palette: Vec<u32>,
    replayed: bool,
    shapes: String,
}

impl Figure {
    /// An empty drawing of `width` by `height` cells. The page shrinks one that is too wide.
    pub fn new(title: impl Into<String>, width: usize, height: usize) -> Self {
        let (cells, palette, shapes) = Default::default();
        Self {
            title: title.into(),
            size: (width, height),
            scale: 28.0,
            cells,
            palette,
            replayed: false,
            shapes,
        }
    }

    /// Sets the size of a cell in pixels, which is 28 at first.
    pub fn scale(&mut self, pixels: f64) -> &mut Self {
        self.scale = pixels;
        self
    }

    /// Colours the cells, row by row, by indexes into a palette of at most 26. A cell costs one byte.
    pub fn cells(&mut self, palette: &[u32], tones: impl IntoIterator<Item = usize>) -> &mut Self {
        self.palette = palette.to_vec();
        self.cells = tones.into_iter().map(|tone| char::from(b'a' + tone.min(25) as u8)).collect();
        self
    }

    /// Lets the cells fill in as the reader steps through the passes. Cell `i` is step `i`, and
    /// takes the palette's colour for its state once only one is left.
    pub fn replay(&mut self, palette: &[u32]) -> &mut Self {
        (self.palette, self.replayed) = (palette.to_vec(), true);
        self
    }

    /// A filled rectangle with its top-left corner at `(x, y)`.
    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), color: u32) -> &mut Self {
        self.shape(format_args!(
            r##"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" fill="#{color:06x}"/>"##
        ))
    }

    /// A line through the points, `pixels` thick at any scale.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        pixels: f64,
        color: u32,
    ) -> &mut Self {
        let points: String = points.into_iter().map(|(x, y)| format!("{x:.2},{y:.2} ")).collect();
        self.shape(format_args!(
            r##"<polyline points="{points}" stroke="#{color:06x}" stroke-width="{pixels}"/>"##
        ))
    }

    /// Text centred on `(x, y)`, with letters `size` cells high.
    pub fn text(&mut self, (x, y): (f64, f64), size: f64, color: u32, text: &str) -> &mut Self {
        // Browsers lay out tiny fonts badly, so the text is set large and scaled down.
        let (text, scale) = (printable(text), size / 16.0);
        self.shape(format_args!(
            r##"<text transform="translate({x:.2} {y:.2}) scale({scale:.4})" fill="#{color:06x}">{}</text>"##,
            encode_safe(&text)
        ))
    }

    fn shape(&mut self, markup: std::fmt::Arguments) -> &mut Self {
        let _ = self.shapes.write_fmt(markup);
        self
    }

    pub(super) fn markup(&self) -> String {
        let (title, (width, height), shapes) = (printable(&self.title), self.size, &self.shapes);
        format!(
            r#"<figure><figcaption>{}</figcaption><div class="drawing" style="width:{:.0}px"><canvas width="0" height="0"></canvas><svg viewBox="0 0 {width} {height}">{shapes}</svg></div></figure>"#,
            encode_safe(&title),
            width as f64 * self.scale,
        )
    }

    /// What the page's script needs to paint the cells.
    pub(super) fn data(&self) -> Value {
        let (width, height) = self.size;
        json!({ "width": width, "height": height, "cells": self.cells, "palette": self.palette, "replayed": self.replayed })
    }
}
