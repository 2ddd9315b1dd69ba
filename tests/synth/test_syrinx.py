import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, signal

import synth
from synth import RATE_HZ, Body, Gesture

GAMMA = 24_000.0


def held(duration_s=1.0, body=None, **controls):
    """The second half of a held gesture, when it has settled."""
    (sound,) = synth.render([Gesture.from_controls(duration_s, **controls)], body or Body())
    return sound.samples[len(sound.samples) // 2 :].astype(float)


def spectrum(samples):
    window = signal.get_window("flattop", len(samples))
    return np.fft.rfftfreq(len(samples), 1 / RATE_HZ), 2 * abs(
        np.fft.rfft(samples * window)
    ) / window.sum()


def pitch_hz(samples):
    """The lowest spectral peak that stands within 50 dB of the highest."""
    power = abs(np.fft.rfft(samples * np.blackman(len(samples)), 8 * len(samples)))
    peaks, _ = signal.find_peaks(power, height=power.max() / 300, distance=400)
    return peaks[0] * RATE_HZ / (8 * len(samples))


@pytest.mark.parametrize(
    ("tension", "expected_hz"),
    [(0, 311.3), (0.01, 690.5), (0.1, 1834.5), (1, 4249.7), (4.4, 8120.6)],
)
def test_pitch_matches_the_reference_values(tension, expected_hz):
    samples = held(pressure=0.15, tension=tension, throat_q=0.5)
    assert pitch_hz(samples) == pytest.approx(expected_hz, rel=0.002)


@pytest.mark.parametrize("tension", [0.5, 1.0, 2.0])
def test_sound_starts_at_the_hopf_bifurcation(tension):
    above, below = (held(3, pressure=pressure, tension=tension) for pressure in (0.002, -0.002))
    assert above[-4000:].std() == pytest.approx(above[:4000].std(), rel=0.05)
    assert above.std() > 1000 * below.std()
    assert pitch_hz(above) == pytest.approx(GAMMA * np.sqrt(tension) / (2 * np.pi), rel=0.01)


def test_sound_starts_at_the_saddle_node():
    assert synth.saddle_node_tension(0.15) == pytest.approx(-0.002775, abs=1e-6)
    assert held(pressure=0.15, tension=-0.0026).std() > 1e-3
    assert held(pressure=0.15, tension=-0.0030).std() < 1e-6


@given(st.floats(0.001, 0.5))
def test_saddle_node_curve_matches_a_root_finder(pressure):
    x = optimize.brentq(lambda x: 2 * x**3 - x**2 - pressure, 0.5, 2)
    assert synth.saddle_node_tension(pressure) == pytest.approx(2 * x - 3 * x**2, abs=1e-8)


@pytest.mark.parametrize(("tension", "gape"), [(0.05, 1.0), (0.6, 0.2)])
def test_harmonics_match_scipy_and_the_filters_on_paper(tension, gape):
    def labia(_, state):
        x, y = state
        return [y, -0.2 - tension * x + x**2 - x**3 - (x + x**2) * y]

    times = 500 + np.arange(4410) * GAMMA / RATE_HZ
    flow = integrate.solve_ivp(
        labia, (0, times[-1]), [0, 0], "DOP853", times, rtol=1e-8, atol=1e-9
    ).y[1]
    harmonics_hz = pitch_hz(flow) * np.arange(1, 4)

    def band_pass(centre_hz, q):
        ratio = np.tan(np.pi * harmonics_hz / RATE_HZ) / np.tan(np.pi * centre_hz / RATE_HZ)
        return 1 / (1 + 1j * q * (ratio - 1 / ratio))

    def amplitudes(samples):
        hertz, heights = spectrum(samples)
        return np.array([heights[abs(hertz - harmonic) < 40].max() for harmonic in harmonics_hz])

    trachea = 1 / (1 + 0.3 * np.exp(-2j * np.pi * harmonics_hz * 2 * 0.035 / 350))
    beak = gape + (1 - gape) * band_pass(5000, 2) ** 2
    expected = amplitudes(flow) * abs(trachea * band_pass(3744, 3.2) * beak)
    heard = amplitudes(
        held(0.2, Body(reflection=0.3), pressure=0.2, tension=tension, gape=gape, beak_q=2)
    )
    assert heard / heard[0] == pytest.approx(expected / expected[0], rel=0.06)


@pytest.mark.parametrize("tension", [0.3, 2.0, 4.4, 8.0])
def test_nothing_aliases_audibly(tension):
    samples = held(pressure=0.5, tension=tension, throat_hz=12_000, throat_q=0.3)
    hertz, heights = spectrum(samples)
    turns = hertz / pitch_hz(samples)
    between = (abs(turns - turns.round()) > 0.02) & (hertz < 18_000)
    assert heights[between].max() < heights.max() / 1000


@given(st.integers(0, 2**32), st.integers(1, 40), st.sampled_from([12_000, 30_000]))
def test_the_wildest_gesture_stays_finite_and_bounded(seed, hold_ms, gamma):
    limits = np.array([[control.low, control.high] for control in synth.CONTROLS])
    ends = np.random.default_rng(seed).integers(2, size=(8, 20, len(limits)))
    commands = limits[np.arange(len(limits)), ends].repeat(hold_ms, axis=1)
    assert abs(synth.render_array(commands, Body(gamma, 1, 0.9))).max() < 1e5


def test_a_gesture_sounds_the_same_in_any_batch_on_any_number_of_threads(monkeypatch):
    gestures = [
        Gesture.from_controls(0.02 + n / 1000, pressure=0.2, tension=[0, n / 100], turbulence=0.1)
        for n in range(150)
    ]
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.setattr("synth.syrinx._WORTH_THREADS_MS", 0)
    together = synth.render(gestures[::-1], seed=5)[::-1]
    for n in (0, 77, 149):
        (alone,) = synth.render([gestures[n]], seed=5)
        assert np.array_equal(alone.samples, together[n].samples)
    assert not np.array_equal(synth.render(gestures[:1], seed=6)[0].samples, together[0].samples)


def test_a_muscle_is_3_db_down_at_its_bandwidth():
    bandwidth_hz = next(c.bandwidth_hz for c in synth.CONTROLS if c.name == "gating")
    gating = 1 + 0.5 * np.sin(2 * np.pi * bandwidth_hz * np.arange(1000) / 1000)
    envelope = abs(signal.hilbert(held(pressure=0.05, tension=2, gating=gating, throat_q=0.5)))[
        2000:-2000
    ]
    depth = np.sqrt(2) * envelope.std() / envelope.mean() / 0.5
    assert depth == pytest.approx(np.sqrt(0.5), abs=0.07)


def test_turbulence_needs_breath():
    assert held(turbulence=1).std() < 1e-6
    assert held(turbulence=1, pressure=0.15, tension=-0.5).std() > 0.01


def test_an_impossible_body_is_refused():
    with pytest.raises(ValueError, match="trachea_cm is 300"):
        Body(trachea_cm=300)


def test_two_sides_add_up_and_survive_a_file(tmp_path):
    left, right = {"pressure": 0.2, "tension": 0.1}, {"pressure": 0.1, "turbulence": [0, 1]}
    both = Gesture.from_controls(0.1, **left, **{f"{name}_2": v for name, v in right.items()})
    both.write_csv(tmp_path / "both.csv")
    sides = [Gesture.from_controls(0.1, **side) for side in (left, right)]
    one, whole, other = synth.render([sides[0], Gesture.read_csv(tmp_path / "both.csv"), sides[1]])
    assert np.array_equal(whole.samples, one.samples + other.samples)
    assert np.array_equal(whole.samples, synth.render_array(both.values[None])[0])


def test_a_sound_has_no_seams_where_its_noise_is_drawn(monkeypatch):
    gesture = Gesture.from_controls(0.3, pressure=0.2, tension=[0, 1], turbulence=0.1, roughness=1)
    (whole,) = synth.render([gesture])
    monkeypatch.setattr("synth.syrinx._STRETCH_MS", 20)
    assert np.array_equal(synth.render([gesture])[0].samples, whole.samples)


def test_a_part_can_have_the_noise_of_the_whole():
    hiss = Gesture.from_controls(0.2, pressure=0.15, tension=-0.5, turbulence=1)
    (whole,) = synth.render([hiss], seed=3)
    for start_ms, seed in zip((30, 120), synth.seeds_at((30, 120), 3), strict=True):
        (part,) = synth.render([Gesture(hiss.values[start_ms:])], seed=seed)
        assert part.samples == pytest.approx(whole.clip(start_ms / 1000, 1).samples, abs=1e-5)
