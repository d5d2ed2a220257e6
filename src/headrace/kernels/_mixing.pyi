import numpy as np

mixed: np.ufunc
