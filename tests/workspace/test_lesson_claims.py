"""What each caption says happens, checked on the runs of its own scenes. Scenes count from 1."""

from functools import cache

import numpy as np
import pytest

from emviz.engine.moment import Moment
from emviz.engine.starts import nudge
from emviz.workspace.captions import filled
from emviz.workspace.lessons import lesson_titles, open_lesson
from emviz.workspace.run import Edit

approx = pytest.approx


class Played:
    def __init__(self, name):
        self.scenes = open_lesson(name).scenes

    def moment(self, number):
        scene = self.scenes[number - 1]
        return Moment.at(scene.run.history(), scene.position)

    def __getitem__(self, number):
        return self.moment(number).frame

    def caption(self, number):
        return filled(self.scenes[number - 1])

    def column(self, number, name):
        return self.scenes[number - 1].run.setup.table[name].values

    def q(self, number):
        return self.moment(number).model.posterior(self[number].q)

    def gain(self, number):
        moment = self.moment(number)
        return moment.after_m.loglik - moment.before.loglik

    def q_gain(self, number):
        moment = self.moment(number)
        return moment.after_m.q_value - moment.after_e.q_value

    def never_falls(self, number, quantity):
        return np.diff(self.moment(number).trace[quantity][1:]).min() > -1e-9

    def after_nudge(self, number):
        moment, run = self.moment(number), self.scenes[number - 1].run
        theta = nudge(moment.model, moment.frame.theta, moment.leg.held, 1, strength=0.05)
        return run.branch(Edit(0, "em", run.setup.locks, theta)).history().finish().loglik

    def rate(self, number, name):
        history, index = self.moment(number).history, self[number].index
        a, b, c = (history[index - back].theta[name] for back in (4, 2, 0))
        return np.linalg.norm(c - b) / np.linalg.norm(b - a)


played = cache(Played)


def test_every_lesson_has_its_claims_checked():
    assert [n for n in lesson_titles() if f"test_{n.replace('-', '_')}" not in globals()] == []


def test_coins():
    s = played("coins")
    heads = np.array([row.count("H") for row in s.column(1, "flips")])
    is_a = s.column(1, "coin") == "A"
    assert s.q(2)[0].tolist() == is_a.tolist()
    assert (heads[is_a].sum(), 5 * is_a.sum(), heads[~is_a].sum()) == (6, 15, 5)
    assert s[3].theta["probs"] == approx([0.4, 0.5])
    assert s.q(5)[1].tolist() == (heads == 3).tolist()
    assert (heads == 3).sum() == 2
    assert s[6].theta["probs"] == approx([1 / 3, 0.6])
    assert s.moment(6).stop.status == "converged"
    assert s[7].theta["probs"] == approx(s[3].theta["probs"])
    assert "L falls from −6.4026 to −6.8740" in s.caption(8)
    assert s.column(9, "heads")[:2].tolist() == [5, 9]
    assert "0.45 of the first round, and 0.80" in s.caption(10)
    assert "0.71 and 0.58" in s.caption(11)
    assert s.gain(11) > 0
    assert s.q(12)[0, 0] < s.q(10)[0, 0] < s.q(10)[0, 1] < s.q(12)[0, 1]
    assert "0.80 and 0.52" in s.caption(13)
    assert s.never_falls(13, "loglik")


def test_bound():
    s = played("bound")
    assert s.column(1, "count").sum() == 197
    assert s.q(3)[:2, 0] == approx([0.5, 0.5])
    model, flat = s.moment(4).model, s[4].q
    for theta in ({"theta": np.array(value)} for value in np.linspace(0.01, 0.99, 25)):
        assert model.q_function(flat.stats, theta) + flat.entropy < model.loglik(theta)
    assert s[5].kl == approx(model.divergence(flat, s[5].theta))
    ratios = np.array([1 / 2, s[6].theta["theta"] / 4]) / s.q(6)[:2, 0]
    assert ratios[0] == approx(ratios[1])
    assert s[6].theta["theta"] == s[1].theta["theta"]
    assert (s[6].bound, s[9].bound) == approx((s[6].loglik, s[9].loglik))
    assert s.gain(8) > s.q_gain(8) > 0
    assert s[10].bound > s[9].bound
    assert s[11].theta["theta"] == approx((15 + 53809**0.5) / 394)


def test_never_falls():
    s = played("never-falls")
    assert (s[1].iteration, s[1].phase, s[3].phase) == (10, "M", "E")
    assert s[3].loglik == s[1].loglik == approx(s[3].bound)
    assert s[1].kl > 1
    gap = s.moment(4).model.divergence(s[4].q, s[4].theta)
    assert min(gap, s.q_gain(4)) > 0
    assert s.gain(4) == approx(s.q_gain(4) + gap)
    log_joint = s.moment(6).model.log_joint(s[6].theta, slice(0, 272))
    assert (log_joint - np.log(s.q(6)))[0].sum() == approx(s[6].loglik)
    assert s[6].entropy == approx(-(s.q(6) * np.log(s.q(6))).sum())
    assert s[8].loglik > s[7].loglik
    assert s[8].kl > 50 * s[7].kl
    assert s[10].iteration == s[9].iteration + 1
    assert s[10].q_value < s[9].q_value - 0.01
    assert min(s.gain(10), s.q_gain(10)) > 0.001
    assert s.never_falls(11, "loglik")
    assert s.never_falls(11, "bound")


def test_gaussians():
    s = played("gaussians")
    points = np.column_stack([s.column(1, "eruptions"), s.column(1, "waiting")])
    is_short = points[:, 0] < 3
    assert len(points) == 272
    assert all(0.3 < s.q(2)[0, group].mean() < 0.7 for group in (is_short, ~is_short))
    assert (s[4].theta["covariances"][:, 0, 0] > 0.8 * points[:, 0].var()).all()
    assert s[4].theta["weights"] == approx(s.q(2).mean(axis=1))
    assert s.gain(4) > 300 > s.gain(6) > 30 > 1 > s.gain(5)
    leans = [np.diff(frame.theta["means"][:, 0])[0] for frame in s.moment(6).path[1:]]
    assert (np.diff([0, *leans]) > 0).all()
    assert s.q(6)[1, ~is_short].mean() > 0.6 > 0.05 > s.q(6)[1, is_short].mean()
    assert "0.36 are short eruptions, with a wait of 54" in s.caption(7)
    scaled = (points - s[8].theta["means"][:, None]) / points.std(axis=0)
    nearer = (scaled**2).sum(axis=2).argmin(axis=0)
    assert s.q(9)[1].tolist() == nearer.tolist()
    assert s[10].theta["means"][1] == approx(points[nearer == 1].mean(axis=0))
    assert s.moment(11).stop.status == "converged"
    assert (s.q(11)[0] == is_short).mean() > 0.97
    assert s[11].theta["covariances"] == approx(s[8].theta["covariances"])
    assert s[11].kl > 1


def test_where_it_ends():
    s = played("where-it-ends")
    assert s.column(1, "y").tolist().count(1) == 6
    assert "0.6 and 0.6" in s.caption(1)
    assert "0.5368 and 0.6432" in s.caption(3)
    assert s[3].loglik == approx(s[1].loglik) == 6 * np.log(0.6) + 4 * np.log(0.4)
    assert s[5].theta["probs"] == approx([0.66, 0.66])
    assert s.after_nudge(5) == approx(s[6].loglik)
    assert s[6].loglik > s[5].loglik + 0.4
    assert np.isnan([s.column(7, "x1"), s.column(7, "x2")]).any(axis=0).sum() == 8
    assert s.moment(7).stop.status == s.moment(9).stop.status == "converged"
    assert s[7].theta["covariance"][0, 1] == 0
    variance, covariance = s[8].theta["covariance"][0]
    assert covariance / variance == approx(0.5, abs=1e-3)
    assert s[8].loglik > s[7].loglik + 0.05
    assert len(s.column(9, "velocity")) == 82
    assert s.after_nudge(9) == approx(s[9].loglik)
    assert s[10].loglik > s[9].loglik + 8


def test_unbounded():
    s = played("unbounded")
    assert s[1].loglik < 0
    assert "L = +1097" in s.caption(3)
    assert s[3].iteration == s[2].iteration
    assert 60 * s[3].theta["means"] == approx(s[2].theta["means"])
    assert s[3].loglik - s[2].loglik == approx(272 * np.log(60 * 60))
    assert s[5].theta["means"][1, 0] == s.column(5, "y").max()
    assert s.q(6)[1, s.column(5, "y").argmax()] > 0.9 * s.q(6)[1].sum()
    assert (np.diff([s[n].theta["covariances"][1, 0, 0] for n in (5, 6, 7, 8)]) < 0).all()
    assert s[5].loglik < s[4].loglik == s[9].loglik < s[8].loglik
    assert s.moment(8).stop.status == "collapsed"
    assert s.after_nudge(9) == approx(s[9].loglik)


def test_slow():
    s = played("slow")
    assert s.gain(1) < 0.5
    assert s[2].loglik > s[1].loglik + 150
    assert s.rate(3, "theta") == approx(0.1328, abs=1e-4)
    assert s.rate(5, "mean") == approx(12 / 21)
    assert 0.99 < s.rate(6, "rates") < 1
    assert s[7].loglik == approx(s[6].loglik, abs=1e-5)
    assert s[7].passes < s[6].passes / 10
    assert s[8].loglik == s.moment(2).history[0].loglik
    assert s[9].passes > 10 * s[10].passes
    assert s[9].loglik < s[10].loglik - 100


def test_missing():
    s = played("missing")
    temp, ozone = s.column(1, "temp"), s.column(1, "ozone")
    assert (len(temp), np.isnan(temp).sum(), np.isnan(ozone).sum()) == (153, 0, 37)
    assert s[2].theta["covariance"][0, 1] == 0 < s[4].theta["covariance"][0, 1]
    assert s[3].theta["mean"][1] == approx(np.nan_to_num(ozone, nan=90).mean())
    seen = ~np.isnan(ozone)
    written = np.where(seen, ozone, np.polyval(np.polyfit(temp[seen], ozone[seen], 1), temp))
    blanks_own = (ozone - np.polyval(np.polyfit(temp, written, 1), temp))[seen].var()
    assert s[5].theta["mean"][1] == approx(written.mean())
    assert s[6].theta["covariance"][1, 1] == approx(written.var() + 37 / 153 * blanks_own)
    weeks, relapsed = (s.column(7, name) for name in s.moment(7).model.data.names)
    assert (len(weeks), relapsed.sum(), weeks.sum(), round(weeks.mean())) == (21, 9, 359, 17)
    assert s[9].theta["mean"] == approx((359 + 12 * s[8].theta["mean"]) / 21)
    assert s[11].theta["mean"] == approx(359 / 9, abs=0.01)


def test_baum_welch():
    s = played("baum-welch")
    cones = s.column(1, "cones")
    assert (len(cones), cones[3], cones[16]) == (33, 2, 2)
    assert s[2].theta["emission"][0, 1] == approx(s[2].theta["emission"][1, 1])
    assert s.q(3)[1, 3] > 0.9 > 0.1 > s.q(3)[1, 16]
    hot = s.q(3)[1]
    assert s[4].theta["emission"][1, 1] == approx(hot[cones == 2].sum() / hot.sum())
    assert s[5].bound == approx(s[5].loglik)
    assert s.never_falls(6, "loglik")
    states = s.q(6).argmax(axis=0)
    assert (states[0], np.count_nonzero(np.diff(states))) == (1, 2)
    assert s.column(7, "year")[[0, -1]].tolist() == [1900, 2006]
    assert s[7].theta["transition"] == approx(1 / 3)
    assert np.diag(s[8].theta["transition"]).min() > 0.8


def test_lda():
    s = played("lda")
    assert (s[3].phase, len(s.column(1, "text"))) == ("E", 8)
    assert s[3].kl > 1
    assert s.gain(5) == approx(s.q_gain(4) + s[5].kl - s[3].kl)
    assert s.moment(6).stop.status == "converged"
    assert s[6].kl > 1
    words = list(s.moment(7).model.corpus.vocabulary)
    chances = dict(zip(words, s[7].theta["topics"].T, strict=True))
    assert chances["river"].argmax() != chances["money"].argmax()
    assert chances["bank"].min() > 0.1
    words = np.array(s.moment(9).model.corpus.vocabulary)
    assert set(words[s[9].theta["topics"].argmax(axis=1)]) == {"emma", "anne", "elizabeth", "fanny"}
    assert s[10].loglik is None
    assert s.never_falls(6, "bound")
    assert s.never_falls(10, "bound")


@pytest.mark.parametrize("name", lesson_titles())
def test_every_field_is_filled_and_every_question_is_answered(name):
    s = played(name)
    assert [text for text in map(filled, s.scenes) if "{" in text] == []
    assert any(scene.asks for scene in s.scenes)
    assert not s.scenes[-1].asks
