"""The releases of Kubernetes and of Helm that the project is tested on."""

CURRENT = "1.34.3"
PREVIOUS = "1.33.4"
OLDEST = "1.17.5"
HELM_3 = "3.19"
HELM_4 = "4"
