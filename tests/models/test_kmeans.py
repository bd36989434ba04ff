import numpy as np

from emviz.models.kmeans import SAMPLE_ROWS, cluster


def test_many_points_are_clustered_when_some_have_no_weight():
    points = np.tile([0.0, 10.0, 9.0], SAMPLE_ROWS)[None]
    labels = cluster(points, np.tile([1.0, 1.0, 0.0], SAMPLE_ROWS), 2, np.random.default_rng(0))
    assert labels.tolist() == [0, 1, 1] * SAMPLE_ROWS


def test_many_points_that_coincide_make_one_cluster():
    assert not cluster(np.ones((1, SAMPLE_ROWS + 1)), None, 1, np.random.default_rng(0)).any()
