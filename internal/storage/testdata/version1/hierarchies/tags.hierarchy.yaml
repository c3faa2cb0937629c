version: 1
tags:
  Name: [First, Last]
  Place: [City]
tagsets:
  coarse: [Name, Place]
