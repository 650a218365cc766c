BEGIN GRIDDATA
  icelltype
    CONSTANT 0
  k LAYERED
    CONSTANT {{ k_upper }}
    CONSTANT {{ k_clay }}
    CONSTANT {{ k_lower }}
END GRIDDATA
