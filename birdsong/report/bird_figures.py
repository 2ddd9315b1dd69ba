"""Figures of a bird's learning, drawn on given axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import ConnectionPatch

import synth
from birdsong.auditory.memory import MapPicture, Scatter
from birdsong.report.figures import plain
from birdsong.report.spectrogram import label_colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from birdsong.bird import Bird
    from birdsong.song import Song

_INK = "#3a4150"
_MOST_LINKS = 120


def plot_learning_curve(bird: Bird, ax: Axes) -> Axes:
    """Draw on `ax` how far `bird` sounded from his memory, by his own ear, against his age."""
    ax.plot(*bird.curve.T, "o-", color=_INK, markersize=4)
    ax.set(xlabel="Age (days)", ylabel="Distance from his memory", ylim=(0, None))
    return ax


def plot_gesture(gesture: synth.Gesture, axes: Sequence[Axes]) -> Sequence[Axes]:
    """Draw one control of `gesture` on each of `axes`, in the order of `synth.CONTROLS`."""
    for control, ax in zip(synth.CONTROLS, axes, strict=False):
        ax.plot(gesture.time_s, gesture[control.name], color=_INK, linewidth=0.9)
        ax.set_ylabel(control.name, rotation=0, ha="right", va="center", size=9)
        ax.tick_params(labelsize=7)
        ax.locator_params(axis="y", nbins=2)
        ax.set_xlim(0, gesture.duration_s)
    axes[-1].set_xlabel("Time (s)")
    return axes


def plot_bifurcation(song: Song, ax: Axes) -> Axes:
    """Draw on `ax` a `song`'s path through pressure and tension, over where the labia oscillate."""
    if song.gesture is None:
        raise ValueError("this song has no gesture; pass one that a bird sang with the syrinx.")
    pressure, tension = song.gesture["pressure"], song.gesture["tension"]
    span = np.linspace(0, 0.3, 100)
    edge = synth.saddle_node_tension(span)
    ax.fill_between(span, edge, 10, color="#eef2f7")
    ax.plot(span, edge, color=_INK, label="saddle-node")
    ax.plot([0, 0], [0, 10], "--", color=_INK, label="Hopf")
    ax.plot(pressure, tension, color="0.75", linewidth=0.4)
    for s in {syllable.label: syllable for syllable in song.syllables}.values():
        sung = (song.gesture.time_s >= s.onset_s) & (song.gesture.time_s <= s.offset_s)
        ax.plot(pressure[sung], tension[sung], color=label_colour(s.label), linewidth=1.1)
    ax.set_yscale("symlog", linthresh=0.3)
    ax.set_yticks([-0.2, 0, 0.2, 1, 3, 8], ["−0.2", "0", "0.2", "1", "3", "8"])
    top = min(max(2 * tension.max(), 0.4), 10)
    ax.set(xlabel="Pressure α", ylabel="Tension β", xlim=(-0.06, 0.3), ylim=(-0.3, top))
    ax.legend(loc="lower left", frameon=False, fontsize=8)
    return ax


def plot_listening_slices(bird: Bird, axes: Sequence[Axes]) -> Sequence[Axes]:
    """Draw a listening slice of `bird` on each of `axes`, with cells coloured by songeme class."""
    slices = _picture(bird).listening
    for scatter, ax in zip(slices, axes, strict=False):
        _plot_slice(scatter, ax)
    for ax in axes[len(slices) :]:
        ax.set_axis_off()
    return axes


def plot_motor_map(bird: Bird, sound_ax: Axes, motor_ax: Axes) -> tuple[Axes, Axes]:
    """Draw a `bird`'s listening slice on `sound_ax`, a motor slice on `motor_ax`, and links."""
    picture = _picture(bird)
    sounds, motor = picture.listening[0], picture.motor
    _plot_slice(sounds, sound_ax)
    _plot_slice(motor, motor_ax)
    colours = _colours(sounds.labels)
    for cell in range(0, len(colours), -(-len(colours) // _MOST_LINKS)):
        ends = sounds.points[cell], motor.points[picture.links[cell]]
        link = ConnectionPatch(*ends, sound_ax.transData, motor_ax.transData, color=colours[cell])
        link.set(alpha=0.3, linewidth=0.6, in_layout=False)
        sound_ax.figure.add_artist(link)
    return sound_ax, motor_ax


def _plot_slice(scatter: Scatter, ax: Axes) -> None:
    ax.scatter(
        scatter.points[:, 0], scatter.points[:, 1], c=_colours(scatter.labels), s=24, linewidths=0
    )
    ax.set(title=plain(f"The {scatter.title} slice"), xticks=[], yticks=[])
    ax.set(xlabel=scatter.axes[0], ylabel=scatter.axes[1])


def _picture(bird: Bird) -> MapPicture:
    for memory in bird.history.memories:
        if memory.picture is not None:
            return memory.picture
    raise ValueError("he has no cross-modal motor map; that takes babble that he could hear.")


def _colours(labels: np.ndarray) -> np.ndarray:
    return colormaps["tab20"]((2 * labels + labels // 10) % 20)
