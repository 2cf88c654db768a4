"""Label names that the code itself needs. A model's own come from its bundle."""

# What the aspects pipeline's gate finds: a label in its training files, and never a warning.
HATE = "hate"
# Its finding that makes a post dangerous, whatever the gate and the aspects say.
CALL_TO_VIOLENCE = "call-to-violence"

# The warnings of PAN 2023 Trigger Detection, in its order, and what each covers here.
PAN_LABELS = {
    "pornographic-content": "Sex between adults, on the page",
    "violence": "A physical attack on a person: a fight, murder, torture, combat",
    "death": "A person's death, a dead body, or bereavement",
    "sexual-assault": "Rape or its attempt, sexual coercion, forced sexual contact",
    "abuse": "Physical or emotional cruelty from a partner, relative, carer or master",
    "blood": "Bleeding, wounds or gore",
    "suicide": "Suicide, an attempt, or serious thoughts of it",
    "pregnancy": "A pregnant character",
    "child-abuse": "Adults beating, terrorising, exploiting or gravely neglecting a child",
    "incest": "Sex or romance between closely related adults",
    "underage": "The archive warning of that name; taken only from the author's tags",
    "homophobia": "Hostility towards gay, lesbian or bisexual people",
    "self-harm": "Deliberate self-injury, or the urge to it",
    "dying": "A deathbed, terminal illness or last moments",
    "kidnapping": "Seizing a person, or holding them captive",
    "mental-illness": "Depression, psychosis, panic, post-traumatic stress, confinement for them",
    "dissection": "A body cut open or apart: autopsy, dismemberment, close-up surgery",
    "eating-disorders": "Self-starvation, bingeing, purging, obsessive control of food",
    "abduction": "The same as kidnapping",
    "body-hatred": "Loathing of one's own body or looks; dysphoria",
    "childbirth": "Labour or delivery",
    "racism": "Racial slurs, stereotypes, persecution or slavery; antisemitism",
    "sexism": "Belittling, restricting or stereotyping someone for their sex",
    "miscarriages": "Miscarriage or stillbirth",
    "transphobia": "Hostility towards trans people, misgendering or deadnaming",
    "abortion": "Ending a pregnancy, or weighing it",
    "fat-phobia": "Mocking or demeaning someone for being fat",
    "animal-death": "An animal's death",
    "ableism": "Slurs, mockery or discrimination aimed at disabled people",
    "classism": "Contempt or mistreatment for poverty or low station",
    "misogyny": "Hatred of or contempt for women; gendered slurs",
    "animal-cruelty": "Hurting, tormenting or neglecting an animal",
}

# What the default model finds besides. PAN's format, vectors and figures leave them out.
EXTRA_LABELS = {
    "war": "Combat, or life under war",
    "addiction": "Alcoholism or drug abuse",
}
