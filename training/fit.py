"""Fits one LightGBM forest: fit.py ROWS_FILE WIDTH PARAMETERS_JSON.

Each row of the file is WIDTH 32-bit floats: a label, a weight, then the features. The trees go to stdout as JSON.
"""

import json
import sys

import lightgbm
import numpy

rows_file, width, parameters = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
rows = numpy.fromfile(rows_file, dtype="<f4").reshape(-1, width)
labels, weights = rows[:, 0].copy(), rows[:, 1] / rows[:, 1].mean()
data = lightgbm.Dataset(numpy.ascontiguousarray(rows[:, 2:]), label=labels, weight=weights, params=parameters)
model = lightgbm.train(parameters, data).dump_model()
json.dump([tree["tree_structure"] for tree in model["tree_info"]], sys.stdout)
